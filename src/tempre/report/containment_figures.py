"""The two figures on CONTAINS extraction. Each system has a panel, so that 15 fit."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from tempre.config.names import NEAREST_TIME
from tempre.report.figures import BLUE, GREEN, GREY, ORANGE, span

COLUMNS = 4


def plot_chunk_size(scores: pd.DataFrame, chunks: pd.DataFrame, tuning: pd.DataFrame) -> Figure:
    figure = Figure(layout="constrained")
    for system, axes in _panels(figure, chunks["system"].unique().tolist()):
        sizes, trials, final = (t[t["system"] == system] for t in (chunks, tuning, scores))
        place = {size: number for number, size in enumerate(sizes["chunk_size"])}
        best = trials.groupby("chunk_size", as_index=False)["f1"].max()
        for table, column, label, style in (
            (sizes, "reach", "gold links in reach", {"color": GREY, "marker": "."}),
            (sizes, "f1", "oracle F1", {"color": GREEN, "marker": "^"}),
            (best, "f1", "best F1 on dev", {"color": ORANGE, "marker": "s", "fillstyle": "none"}),
            (final, "f1", "F1 on the scored notes", {"color": BLUE, "marker": "o", "ls": ""}),
        ):
            if len(table):
                axes.plot(table["chunk_size"].map(place), table[column], label=label, **style)
        axes.set_xticks(list(place.values()), list(map(str, place)))
        axes.set_xlim(-0.5, len(place) - 0.5)
    return _labelled(figure, "Chunk size in word pieces, or a pairwise system's window")


def plot_link_distance(distance: pd.DataFrame) -> Figure:
    figure, floor = Figure(layout="constrained"), distance[distance["system"] == NEAREST_TIME]
    systems = [system for system in distance["system"].unique() if system != NEAREST_TIME]
    for system, axes in _panels(figure, systems):
        bins = distance[distance["system"] == system]
        axes.bar(bins["bin"], bins["f1"], color=BLUE, label="F1")
        left, right = floor["bin"] - 0.45, floor["bin"] + 0.45
        axes.hlines(floor["f1"], left, right, color=ORANGE, lw=2.5, label=f"{NEAREST_TIME} floor")
        axes.set_xticks(bins["bin"], map(span, bins.to_dict("records")), rotation=35, ha="right")
    return _labelled(figure, "Characters between container and item")


def _panels(figure: Figure, systems: Sequence[str]) -> Iterator[tuple[str, Any]]:
    columns = min(COLUMNS, len(systems))
    rows = -(-len(systems) // columns)
    figure.set_size_inches(max(6.5, 2.4 * columns), 0.8 + 2.1 * rows)
    for number, system in enumerate(systems, start=1):
        axes = figure.add_subplot(rows, columns, number, ylim=(0, 1.04))
        axes.set_title(system, fontsize=min(10, 280 / len(system)))
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(labelsize=8)
        yield system, axes


def _labelled(figure: Figure, x: str) -> Figure:
    shown = (zip(*axes.get_legend_handles_labels(), strict=True) for axes in figure.axes)
    handles = {label: handle for pairs in shown for handle, label in pairs}
    where: dict[str, Any] = {"loc": "outside upper center", "ncols": COLUMNS, "frameon": False}
    figure.legend(handles.values(), handles, fontsize=9, **where)
    figure.supxlabel(x, fontsize=10)
    return figure
