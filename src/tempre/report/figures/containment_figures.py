"""The two figures on CONTAINS extraction. Each system has a panel, so that 15 fit."""

import pandas as pd
from matplotlib.figure import Figure

from tempre.config.reserved_names import NEAREST_TIME
from tempre.report.figures.figure_style import BLUE, GREEN, GREY, ORANGE, labelled, panels, span


def plot_chunk_size(scores: pd.DataFrame, chunks: pd.DataFrame, tuning: pd.DataFrame) -> Figure:
    figure = Figure()
    for system, axes in panels(figure, chunks["system"].unique().tolist()):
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
    return labelled(figure, "Chunk size")


def plot_link_distance(distance: pd.DataFrame) -> Figure:
    figure, baseline = Figure(), distance[distance["system"] == NEAREST_TIME]
    systems = [system for system in distance["system"].unique() if system != NEAREST_TIME]
    for system, axes in panels(figure, systems):
        bins = distance[distance["system"] == system]
        axes.bar(bins["bin"], bins["f1"], color=BLUE, label="F1")
        left, right = baseline["bin"] - 0.45, baseline["bin"] + 0.45
        label = f"{NEAREST_TIME} baseline"
        axes.hlines(baseline["f1"], left, right, color=ORANGE, lw=2.5, clip_on=False, label=label)
        axes.set_xticks(bins["bin"], map(span, bins.to_dict("records")), rotation=45, ha="right")
    return labelled(figure, "Characters between the two mentions of a link")
