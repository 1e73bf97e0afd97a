"""The figures that show where systems fail: by distance, by label and by kind of pair."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from tempre.core.relations import Scheme, spell
from tempre.evaluation.analysis import KINDS, SAID
from tempre.report.figures.figure_style import BLUE, ORANGE, labelled, lines, notice, panels, span

SHADES = LinearSegmentedColormap.from_list("shades", ["white", BLUE])
BETWEEN = "Characters between the mentions"
NOTHING = "No gold pair is in this pair set"


def plot_distance(distance: pd.DataFrame, system: str) -> Figure:
    """Kougia's Figure 3."""
    figure = Figure(figsize=(8.5, 3.6))
    axes = figure.add_subplot(ylim=(0, 1.02), ylabel="F1", title=system)
    bins = _bars(axes, distance, system)
    axes.set_xticks(bins["bin"], [f"{span(b)}\nn={b['count']}" for b in bins.to_dict("records")])
    axes.tick_params(labelsize=8)
    return labelled(figure, BETWEEN)


def plot_distances(distance: pd.DataFrame, systems: Sequence[str]) -> Figure:
    figure = Figure()
    for system, axes in panels(figure, systems):
        bins = _bars(axes, distance, system)
        axes.set_xticks(bins["bin"], bins["max_distance"], rotation=90)
    return labelled(figure, f"{BETWEEN}, at most")


def plot_confusion(
    confusion: pd.DataFrame, systems: Sequence[str], scheme: Scheme = "intervals"
) -> Figure:
    if confusion.empty:
        return notice(NOTHING)
    figure = Figure()
    for system, axes in panels(figure, systems, height=1.3 + 0.2 * confusion["gold"].nunique()):
        counts = confusion[confusion["system"] == system].set_index("gold")[list(map(str, SAID))]
        _shaded(axes, counts.div(counts.sum(axis="columns"), axis="index"), "{:.0%}", 7)
        axes.set_yticks(range(len(counts)), [spell(name, scheme) for name in counts.index])
        axes.set_xticks(
            range(len(SAID)), [spell(name, scheme) for name in SAID], rotation=40, ha="right"
        )
    figure.supylabel("Gold")
    return labelled(figure, "Predicted")


def plot_kinds(kinds: pd.DataFrame, systems: Sequence[str]) -> Figure:
    if kinds.empty:
        return notice(NOTHING)
    counts = kinds.groupby("kind")["count"].first()
    shown = [kind for kind in KINDS if kind in counts]
    scores = kinds.pivot_table("f1", "system", "kind").loc[list(systems), shown]
    figure, (axes,) = lines(systems, 0.4 + 1.4 * len(shown))
    _shaded(axes, scores, "{:.3f}", 8)
    axes.set_xticks(range(len(shown)), [f"{kind}\nn={counts[kind]:,}" for kind in shown])
    axes.xaxis.tick_top()
    return labelled(figure, "F1")


def _bars(axes: Any, distance: pd.DataFrame, system: str) -> pd.DataFrame:
    """With the majority baseline in each bin, since the labels shift with distance."""
    bins = distance[distance["system"] == system]
    baseline = distance[distance["system"] == "majority"]
    axes.bar(bins["bin"], bins["f1"], color=BLUE, label="F1")
    ends = baseline["bin"] - 0.45, baseline["bin"] + 0.45
    axes.hlines(
        baseline["f1"], *ends, color=ORANGE, lw=2.5, clip_on=False, label="majority baseline"
    )
    return bins


def _shaded(axes: Any, shares: pd.DataFrame, form: str, size: int) -> None:
    rows, columns = (np.arange(count + 1) - 0.5 for count in shares.shape)
    axes.pcolormesh(columns, rows, shares, cmap=SHADES, vmin=0, vmax=1, edgecolors="white")
    axes.set_ylim(rows[-1], rows[0])
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    for (row, column), share in np.ndenumerate(shares.to_numpy()):
        style = {"size": size, "ha": "center", "va": "center", "in_layout": False}
        axes.text(column, row, form.format(share), color="white" if share > 0.75 else "k", **style)
