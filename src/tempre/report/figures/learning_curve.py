"""How many labelled notes a trained system needs to beat the prompted ones."""

from itertools import cycle

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from tempre.report.figures import charts
from tempre.report.figures.style import BLUE, GREEN, GREY, PURPLE, RED
from tempre.report.figures.tokens import DASHES, MARKERS

CURVE_COLOURS, LINE_COLOURS = (GREEN, "black", GREY), (BLUE, RED, PURPLE)
MOST_LINES = 8
"""Only so many of the best prompted systems are drawn."""


def plot_learning_curve(rows: pd.DataFrame, curve: pd.DataFrame) -> Figure:
    """Draw F1 by the number of training notes, with lines for the prompted systems."""
    curve = curve.merge(rows[["system", "label"]])
    if curve.empty:
        return charts.empty("No system that is shown has a learning curve on these notes and pairs")
    figure, (axes,) = charts.chart(2.6)
    names = curve["label"].unique()
    sns.lineplot(
        curve,
        x="training_notes",
        y="f1",
        hue="label",
        style="label",
        palette=dict(zip(names, cycle(CURVE_COLOURS))),
        markers=dict(zip(names, cycle(MARKERS))),
        dashes=False,
        errorbar="sd",
        ax=axes,
    )
    prompted = rows[rows["kind"] == "prompted"].head(MOST_LINES).to_dict("records")
    for row, colour, dashes in zip(prompted, cycle(LINE_COLOURS), cycle(DASHES)):
        axes.axhline(row["f1"], color=colour, ls=dashes, lw=1.2, label=row["label"])
    baseline = charts.best_baseline(rows)
    axes.axhline(baseline["f1"], label=baseline["label"], **charts.BEST_BASELINE)
    sizes = sorted({*curve["training_notes"]})
    axes.set(xscale="log", xlabel="Labelled training notes", ylabel="F1")
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.grid(axis="y")
    return charts.finished(figure)
