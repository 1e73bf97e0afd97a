"""What each prompted system gains for its tokens."""

from itertools import cycle
from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from tempre.report.figures import charts
from tempre.report.figures.style import BLUE, GREEN, GREY, PURPLE, RED

PANELS = {
    "tokens_per_pair": "Tokens per pair, as an API bills them",
    "computed_per_pair": "Tokens per pair that were computed",
}
COLOURS = [BLUE, RED, PURPLE, "#56B4E9", "black", GREY]
MARKERS = "osD^vP*Xph<>"
DASHES = ["-", ":", "-.", (0, (6, 1, 1, 1, 1, 1))]


def plot_tokens(rows: pd.DataFrame, provenance: pd.DataFrame) -> Figure:
    """Draw each prompted system's F1 against its tokens per pair.

    Draw a colour for each model and a marker for each prompt. Other systems are lines.
    """
    counted = rows.merge(provenance[["system", *PANELS]].dropna(subset="tokens_per_pair"))
    if counted.empty:
        return charts.empty("No system that is shown has a count of its tokens")
    trained, baseline = rows[rows["trained"]], charts.best_baseline(rows)
    figure, all_axes = charts.chart(4.8, len(PANELS))
    for axes, (column, title) in zip(all_axes, PANELS.items(), strict=True):
        _points(axes, counted, column)
        for row, dashes in zip(trained.to_dict("records"), cycle(DASHES)):
            axes.axhline(row["f1"], color=GREEN, ls=dashes, lw=1.2, label=row["label"], zorder=1)
        axes.axhline(baseline["f1"], label=baseline["label"], **charts.BEST_BASELINE)
        _logarithmic(axes, counted[column].fillna(counted["tokens_per_pair"]))
        measure = "F1, with its 95% interval" if rows["f1_low"].notna().any() else "F1"
        axes.set(xlabel=title, ylabel=measure, ylim=(0, 1))
        if lacking := int(counted[column].isna().sum()):
            axes.set_title(f"Not counted for {lacking} of {len(counted)} systems", color=GREY)
    others = rows.loc[~rows["floor"] & ~rows["trained"], "system"]
    uncounted = ", ".join(sorted({*others} - {*counted["system"]}))
    remark = uncounted and f"Left out, since their tokens are not known: {uncounted}"
    return charts.finished(figure, remark, GREY)


def _points(axes: Any, rows: pd.DataFrame, column: str) -> None:
    """Draw each prompted system as a point at its tokens and its F1, with the interval."""
    colours = rows["model"].map(dict(zip(sorted({*rows["model"]}), cycle(COLOURS))))
    markers = rows["prompt"].map(dict(zip(sorted({*rows["prompt"]}), cycle(MARKERS))))
    rows = rows.astype(dict.fromkeys([column, "f1_low", "f1_high"], float))
    axes.vlines(rows[column], rows["f1_low"], rows["f1_high"], color=[*colours], lw=0.8, alpha=0.6)
    if rows[column].notna().any():
        sns.scatterplot(
            rows,
            x=column,
            y="f1",
            hue="system",
            style="system",
            palette=dict(zip(rows["system"], colours, strict=True)),
            markers=dict(zip(rows["system"], markers, strict=True)),
            ax=axes,
        )


def _logarithmic(axes: Any, tokens: pd.Series) -> None:
    """Make the horizontal axis logarithmic, with plain numbers as its labels."""
    low, high = max(tokens.min(), 0.1) / 2, max(tokens.max(), 0.1) * 2
    axes.set(xscale="log", xlim=(low, high))
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 100 * low else (1,)))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
