"""How many labelled notes a trained system needs to beat the prompted ones."""

from itertools import cycle

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from tempre.report.figures.figure_style import (
    BLUE,
    CHARACTER,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    RED,
    notice,
)
from tempre.report.figures.token_figure import DASHES, MARKERS

CURVE_COLOURS, LINE_COLOURS = (BLUE, GREEN, "black"), (RED, PURPLE, ORANGE)
MOST_LINES = 8
"""Only so many of the best prompted systems are drawn."""


def plot_learning_curve(rows: pd.DataFrame, curve: pd.DataFrame, prompted: pd.Series) -> Figure:
    """`rows` is the ranking, and `prompted` has the names of the language models in it."""
    if curve.empty:
        return notice("The imported learning curves are of other notes or pairs")
    models = rows[rows["system"].isin(prompted) & ~rows["trained"]].head(MOST_LINES)
    figure = Figure(figsize=(5.8 + CHARACTER * rows["system"].str.len().max(), 3.4))
    axes = figure.subplots()
    curves = curve.groupby("system")
    for (system, own), colour, marker in zip(curves, cycle(CURVE_COLOURS), cycle(MARKERS)):
        means = own.groupby("training_notes")["f1"].agg(["mean", "std"])
        axes.plot(means["mean"], color=colour, marker=marker, markersize=4, label=system)
        low, high = means["mean"] - means["std"], means["mean"] + means["std"]
        axes.fill_between(means.index, low, high, color=colour, alpha=0.15, lw=0)
    for row, colour, dashes in zip(models.to_dict("records"), cycle(LINE_COLOURS), cycle(DASHES)):
        axes.axhline(row["f1"], color=colour, ls=dashes, lw=1.2, label=row["system"])
    best = rows[rows["floor"]].iloc[0]
    axes.axhline(best["f1"], color=GREY, ls=":", lw=1.2, label=f"{best['system']} (best baseline)")
    sizes = sorted({*curve["training_notes"]})
    axes.set(xscale="log", xlabel="Labelled training notes", ylabel="F1")
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.grid(axis="y")
    figure.legend(loc="outside right upper", fontsize=8)
    return figure
