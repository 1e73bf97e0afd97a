"""The two figures on CONTAINS extraction. Each system has a panel, so that 15 fit."""

import pandas as pd
from matplotlib.figure import Figure

from tempre.report.figures import charts
from tempre.report.figures.style import BLUE, GREEN, GREY, ORANGE


def plot_chunk_size(scores: pd.DataFrame, chunks: pd.DataFrame, tuning: pd.DataFrame) -> Figure:
    """Draw each CONTAINS system's F1 by chunk size, beside the oracle's and the links in reach."""
    figure, systems = Figure(), chunks["system"].unique().tolist()
    for system, axes in zip(systems, charts.panels(figure, systems), strict=True):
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
    return charts.finished(figure, "Chunk size")


def plot_link_distance(distance: pd.DataFrame, baseline: pd.DataFrame, its_name: str) -> Figure:
    """Draw each CONTAINS system's F1 by the distance of the links, beside the baseline's."""
    figure, systems = Figure(), distance["system"].unique().tolist()
    for system, axes in zip(systems, charts.panels(figure, systems), strict=True):
        bins = distance[distance["system"] == system]
        charts.bars(axes, bins, baseline, its_name)
        spans = map(charts.span, bins.to_dict("records"))
        axes.set_xticks(bins["bin"], spans, rotation=45, ha="right")
    return charts.finished(figure, "Characters between the two mentions of a link")
