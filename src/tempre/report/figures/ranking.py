"""The figures that put the systems side by side. `rows` are their raw scores, the best first."""

from collections.abc import Iterator, Sequence
from itertools import count
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from tempre.core.variants import ENFORCED
from tempre.report.figures import charts
from tempre.report.figures.charts import BEST_BASELINE, LINE, SMALL, WHOLE_LINE
from tempre.report.figures.style import BLUE, GREEN, GREY, LIGHT, RED

MEASURES = {"f1": "F1", "macro_f1": "Macro F1", "strict_f1": "Strict F1"}
METHOD_MARKERS = {"unique": "s", "ilp": "o", "timeline": "^"}
METHOD_COLOURS = {"unique": BLUE, "ilp": GREEN, "timeline": RED}

SIDE, LABEL = 2.3, 0.19
"""The height of a scatter plot in inches, and the distance between two of its numbers."""
LANE = 0.11
"""The inches for each method in a system's row. A mark is smaller, so none covers another."""


def plot_ranking(rows: pd.DataFrame, measure: str) -> Figure:
    """Draw each system's score with its 95% interval, and a line for the best baseline."""
    names = rows["system"].tolist()
    figure, (axes,) = charts.chart(0.55 + (0.09 + charts.height_of(names)) * len(rows))
    rows = rows.assign(place=range(len(rows)))
    low, high = (rows[f"{measure}_{end}"].astype(float) for end in ("low", "high"))
    axes.hlines(rows["place"], low, high, color=rows["kind"].map(charts.COLOURS).tolist())
    charts.by_kind(axes, rows, measure, "place", s=28, zorder=3)
    axes.axvline(rows.loc[rows["floor"], measure].max(), label="best baseline", **BEST_BASELINE)
    charts.name_rows(axes, names)
    title = MEASURES[measure] + (", with its 95% interval" if low.notna().any() else "")
    axes.set(xlabel=None, xlim=(-0.03, 1.03), xticks=np.linspace(0, 1, 6))
    axes.grid()
    return charts.finished(figure, title)


def plot_consistency(rows: pd.DataFrame) -> Figure:
    """Draw each system's F1 against its uniqueness and its transitivity.

    Points carry their rank, since names would cover each other.
    """
    shown = [name for name in ("uniqueness", "transitivity") if rows[name].notna().any()]
    names = zip(rows["rank"], rows["system"], strict=True)
    key = "\n".join(fill(f"{rank}. {name}", WHOLE_LINE) for rank, name in names)
    heights = [SIDE] * len(shown) + [LINE * len(key.splitlines())]
    figure, (*all_axes, below) = charts.chart(
        sum(heights) + 0.5 * len(shown), len(heights), height_ratios=heights
    )
    low, high = rows["f1"].min() - 0.08, rows["f1"].max() + 0.08
    for axes, name in zip(all_axes, shown, strict=True):
        # Translucent, since a model that always gives one answer has the very scores of a baseline.
        charts.by_kind(axes, rows.dropna(subset=name), name, "f1", s=30, alpha=0.7)
        axes.axhline(charts.best_baseline(rows)["f1"], label="best baseline", **BEST_BASELINE)
        axes.set(xlabel=name.capitalize(), ylabel="F1", xlim=(-0.15, 1.15), ylim=(low, high))
        axes.set_xticks(np.linspace(0, 1, 6))
    below.set_axis_off()
    below.text(0, 1, key, size=SMALL, va="top", in_layout=False)
    charts.finished(figure).draw_without_rendering()
    for axes, name in zip(all_axes, shown, strict=True):
        own = rows.dropna(subset=name)
        _number(axes, own[[name, "f1"]].to_numpy(dtype=float), own["rank"].tolist())
    return figure


def plot_enforcement(rows: pd.DataFrame, enforcement: pd.DataFrame) -> Figure:
    """Draw a panel for each kind of weights, and in a system's row a lane for each method."""
    marks = rows[["system", "label", "f1"]].merge(enforcement[["system", "variant", "f1_after"]])
    variants = marks["variant"].map(ENFORCED.__getitem__)
    marks["method"] = [each.method for each in variants]
    marks["weights"] = [each.weights for each in variants]
    methods = [method for method in METHOD_MARKERS if method in {*marks["method"]}]
    panels = marks.groupby("weights")
    row = max(LANE * (len(methods) + 1), 0.05 + charts.height_of(marks["label"].tolist()))
    heights = row * panels["system"].nunique()
    figure, all_axes = charts.chart(
        0.2 + sum(heights + 0.6), len(heights), height_ratios=heights.tolist()
    )
    baseline = charts.best_baseline(rows)["f1"]
    scores = np.append(marks[["f1", "f1_after"]].to_numpy(dtype=float), baseline)
    for axes, (weights, own) in zip(all_axes, panels, strict=True):
        _enforcement_marks(axes, own, methods)
        axes.axvline(baseline, label="best baseline", **BEST_BASELINE)
        axes.set(title=f"Weights: {weights}", xlim=(scores.min() - 0.03, scores.max() + 0.03))
    return charts.finished(figure, "F1 of the own answers, and after enforcement")


def _enforcement_marks(axes: Any, marks: pd.DataFrame, methods: Sequence[str]) -> None:
    """Draw a line for each system's own F1, and a mark for its F1 after each method."""
    places, names = marks["label"].factorize()
    lanes = (1 + marks["method"].map(methods.index)) / (len(methods) + 1)
    marks = marks.assign(height=places - 0.5 + lanes)
    ends = places - 0.42, places + 0.42
    axes.vlines(marks["f1"], *ends, color="black", lw=1, zorder=1, label="own answers")
    colours = marks["method"].map(METHOD_COLOURS).tolist()
    axes.hlines(marks["height"], marks["f1"], marks["f1_after"], color=colours, lw=0.6, zorder=1)
    looks = {"palette": METHOD_COLOURS, "markers": METHOD_MARKERS, "s": 25, "linewidth": 0}
    sns.scatterplot(marks, x="f1_after", y="height", hue="method", style="method", ax=axes, **looks)
    charts.name_rows(axes, [*names])
    axes.set(xlabel=None)
    axes.grid(axis="x")
    for row in range(1, len(names)):
        axes.axhline(row - 0.5, color=LIGHT, lw=0.8)


def _number(axes: Any, points: Any, ranks: list[int]) -> None:
    """Label each point with its rank, at the nearest place that covers no label or point."""
    inches = axes.transData + axes.figure.dpi_scale_trans.inverted()
    frame = axes.bbox.transformed(axes.figure.dpi_scale_trans.inverted()).padded(-LABEL / 2)
    dots, taken = inches.transform(points), np.empty((0, 2))
    for point, dot, rank in zip(points, dots, ranks, strict=True):
        for offset in _around():
            place = dot + offset
            is_free = (np.abs(taken - place).max(axis=1) >= LABEL).all()
            is_free &= (np.abs(dots - place).max(axis=1) >= 0.6 * LABEL).all()
            if is_free and (frame.contains(*place) or np.hypot(*offset) > SIDE):
                break
        taken = np.vstack([taken, place])
        line = {"arrowstyle": "-", "color": GREY, "lw": 0.4, "shrinkA": 0, "shrinkB": 2}
        style = {"size": SMALL, "ha": "center", "va": "center", "in_layout": False}
        style["bbox"] = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}
        axes.annotate(str(rank), point, 72 * offset, "data", "offset points", line, **style)


def _around() -> Iterator[Any]:
    """Yield offsets from a point in ever wider rings, without end."""
    for ring in count(2):
        for angle in np.linspace(0, 2 * np.pi, 4 * ring, endpoint=False):
            yield 0.4 * LABEL * ring * np.array([np.cos(angle), np.sin(angle)])
