"""The frame of the charts, which are legible in one column of a two-column article."""

from collections.abc import Iterator, Mapping, Sequence
from textwrap import fill
from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from tempre.report.figures.style import BLUE, GREEN, GREY, ORANGE, PURPLE

WIDTH = 3.8
"""The width in inches. Scaled to a column's 3 inches, the smallest text has over 6 points."""
SMALL = 8
LINE = 0.135
"""The inches that a line of small text takes."""
NAME, WHOLE_LINE = 22, 50
"""The characters of small text that fit half a figure's width, and all of it."""

COLOURS = {"prompted": BLUE, "trained": GREEN, "other system": PURPLE, "baseline": ORANGE}
MARKERS = {"prompted": "o", "trained": "s", "other system": "^", "baseline": "D"}
BEST_BASELINE: dict[str, Any] = {"color": ORANGE, "ls": "--", "lw": 1.2, "zorder": 1}


def chart(height: float, rows: int = 1, **options: Any) -> tuple[Figure, Any]:
    """Return a figure, and its panels from top to bottom."""
    figure = Figure(figsize=(WIDTH, height))
    all_axes = figure.subplots(rows, squeeze=False, **options)[:, 0]
    for axes in all_axes:
        axes.tick_params(labelsize=SMALL)
    return figure, all_axes


def panels(figure: Figure, titles: Sequence[str]) -> Iterator[Any]:
    """Yield a panel for each title, two in a row."""
    columns = min(2, len(titles))
    rows, width = -(-len(titles) // columns), NAME if columns > 1 else WHOLE_LINE
    figure.set_size_inches(WIDTH, 0.3 + (1.5 + height_of(titles, width)) * rows)
    for number, title in enumerate(titles):
        axes = figure.add_subplot(rows, columns, number + 1, ylim=(0, 1.04))
        axes.set_title(fill(title, width), size=SMALL)
        axes.tick_params(labelsize=SMALL, labelleft=number % columns == 0)
        yield axes


def height_of(names: Sequence[str], width: int = NAME) -> float:
    """Return the inches that the longest name takes once it is wrapped."""
    return LINE * max(len(fill(name, width).splitlines()) for name in names)


def name_rows(axes: Any, names: Sequence[str]) -> None:
    """Give each name a row, with the first on top."""
    axes.set_yticks(range(len(names)), [fill(name, NAME) for name in names])
    axes.set(ylim=(len(names) - 0.5, -0.5), ylabel=None)


def by_kind(axes: Any, rows: pd.DataFrame, x: str, y: str, **style: Any) -> None:
    """Draw a point for each system, whose colour and shape tell its kind."""
    kinds = [kind for kind in COLOURS if kind in {*rows["kind"]}]
    looks = {"palette": COLOURS, "markers": MARKERS, "hue_order": kinds, "style_order": kinds}
    sns.scatterplot(rows, x=x, y=y, hue="kind", style="kind", ax=axes, **looks, **style)


def bars(axes: Any, bins: pd.DataFrame, baseline: pd.DataFrame, baseline_name: str) -> None:
    """Draw the F1 of each bin of distances, with the baseline's in the same bin."""
    style = {"color": BLUE, "saturation": 1, "errorbar": None, "native_scale": True}
    sns.barplot(bins, x="bin", y="f1", label="F1", ax=axes, **style)
    ends = baseline["bin"] - 0.45, baseline["bin"] + 0.45
    axes.hlines(baseline["f1"], *ends, color=ORANGE, lw=2.5, clip_on=False, label=baseline_name)
    axes.set(xlabel=None, ylabel=None)


def finished(figure: Figure, remark: str = "", colour: str = "black") -> Figure:
    """Put one legend for all panels above the figure, and the remark below. Both add height."""
    handles = {}
    for axes in figure.axes:
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True):
            handles[label] = handle
        if legend := axes.get_legend():
            legend.remove()
    more = 0.0
    if handles:
        labels = [fill(label, NAME) for label in handles]
        style: Any = {"fontsize": SMALL, "columnspacing": 0.8, "handletextpad": 0.4}
        figure.legend(handles.values(), labels, loc="outside upper center", ncols=2, **style)
        more += 0.1 + (0.05 + height_of([*handles])) * -(-len(labels) // 2)
    if remark:
        figure.supxlabel(fill(remark, WHOLE_LINE), size=SMALL, color=colour)
        more += height_of([remark], WHOLE_LINE)
    figure.set_figheight(figure.get_figheight() + more)
    return figure


def empty(message: str) -> Figure:
    """Return a chart that holds only a message on why there is nothing to draw."""
    return finished(Figure(figsize=(WIDTH, 0.2)), message, GREY)


def best_baseline(rows: pd.DataFrame) -> Mapping[Any, Any]:
    """Return the row of the best baseline in a ranking."""
    return rows[rows["floor"]].to_dict("records")[0]


def span(bin: Mapping[Any, int]) -> str:
    """Write the range of distances in a bin, such as `12–40`."""
    low, high = bin["min_distance"], bin["max_distance"]
    return str(low) if low == high else f"{low}–{high}"
