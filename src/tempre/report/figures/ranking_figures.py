"""The figures that put all systems side by side. `rows` are their raw scores, the best first."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tempre.core.variants import ENFORCED
from tempre.report.figures.figure_style import (
    BLUE,
    CHARACTER,
    GREEN,
    GREY,
    LIGHT,
    ORANGE,
    RED,
    labelled,
    lines,
)

MEASURES = {"f1": "F1", "macro_f1": "Macro F1", "strict_f1": "Strict F1"}
METHODS = {"unique": ("s", BLUE), "ilp": ("o", GREEN), "timeline": ("^", RED)}
BEST_BASELINE: dict[str, Any] = {"color": ORANGE, "ls": "--", "lw": 1.2, "label": "best baseline"}

SIDE, LABEL = 3.0, 0.19
"""Inches: of a scatter plot, and between two of its numbers."""
LANE = 0.11
"""Inches for each method in a system's row. A mark is smaller, so none covers another."""


def plot_ranking(rows: pd.DataFrame) -> Figure:
    figure, all_axes = lines(rows["system"].tolist(), 7.2, len(MEASURES))
    places = np.arange(len(rows))
    is_baseline, is_trained = (rows[mark].to_numpy(dtype=bool) for mark in ("floor", "trained"))
    for axes, (name, title) in zip(all_axes, MEASURES.items(), strict=True):
        for own, colour, marker, label in (
            (is_trained, GREEN, "s", "trained"),
            (~is_baseline & ~is_trained, BLUE, "o", "system"),
            (is_baseline, ORANGE, "D", "baseline"),
        ):
            if own.any():
                ends = (rows[f"{name}_{end}"][own].astype(float) for end in ("low", "high"))
                axes.hlines(places[own], *ends, color=colour)
                axes.plot(rows[name][own], places[own], marker, color=colour, ms=4.5, label=label)
        axes.axvline(rows[name][is_baseline].max(), zorder=1, **BEST_BASELINE)
        axes.set(title=title, xlim=(-0.03, 1.03), xticks=np.linspace(0, 1, 6))
        axes.grid()
    if rows["f1_low"].isna().all():
        return labelled(figure, "There are too few documents for 95% intervals")
    return labelled(figure, "The horizontal lines are 95% intervals")


def plot_consistency(rows: pd.DataFrame) -> Figure:
    """Points carry their rank, since names would cover each other."""
    key = 0.5 + CHARACTER * rows["system"].str.len().max()
    figure = Figure(figsize=(2 * SIDE + 1 + key, max(SIDE + 0.7, 0.4 + 0.155 * len(rows))))
    shown = {"uniqueness": "Uniqueness", "transitivity": "Transitivity"}
    shown = {name: title for name, title in shown.items() if rows[name].notna().any()}
    *all_axes, names = figure.subplots(1, len(shown) + 1, width_ratios=[SIDE] * len(shown) + [key])
    rows = rows.assign(rank=range(1, len(rows) + 1))
    low, high = rows["f1"].min() - 0.08, rows["f1"].max() + 0.08
    for axes, (name, title) in zip(all_axes, shown.items(), strict=True):
        own = rows.dropna(subset=name)
        systems, baselines = own[~own["floor"]], own[own["floor"]]
        axes.plot(systems[name], systems["f1"], "o", color=BLUE, ms=4)
        # Hollow, since a model that always gives one answer has the very scores of a baseline.
        axes.plot(baselines[name], baselines["f1"], "D", color=ORANGE, ms=6.5, fillstyle="none")
        axes.axhline(rows.loc[rows["floor"], "f1"].max(), zorder=1, **BEST_BASELINE)
        axes.set(xlabel=title, ylabel="F1", xlim=(-0.15, 1.15), ylim=(low, high))
        axes.set_xticks(np.linspace(0, 1, 6))
    names.set(ylim=(max(len(rows), 20) + 1, 0))
    names.set_axis_off()
    for rank, system in enumerate(rows["system"], start=1):
        names.text(0.1, rank, str(rank), size=8, ha="right", va="center", in_layout=False)
        names.text(0.14, rank, system, size=8, va="center", in_layout=False)
    figure.draw_without_rendering()
    for axes, name in zip(all_axes, shown, strict=True):
        own = rows.dropna(subset=name)
        _number(axes, own[[name, "f1"]].to_numpy(dtype=float), own["rank"].tolist())
    return figure


def plot_enforcement(rows: pd.DataFrame, enforcement: pd.DataFrame) -> Figure:
    """A panel for each kind of weights, and in a system's row a lane for each method."""
    systems = rows["system"].tolist()
    variants = enforcement["variant"].map(ENFORCED.__getitem__)
    marks = enforcement.assign(
        method=[each.method for each in variants],
        weights=[each.weights for each in variants],
        row=enforcement["system"].map(systems.index),
        f1_raw=enforcement["system"].map(rows.set_index("system")["f1"]),
    )
    methods = [method for method in METHODS if method in {*marks["method"]}]
    panels = marks.groupby("weights", sort=False)
    figure, all_axes = lines(systems, 4.0 + 1.5 * panels.ngroups, panels.ngroups)
    figure.set_figheight(1.3 + LANE * (len(methods) + 1) * len(systems))
    scores = marks[["f1_raw", "f1_after"]].to_numpy(dtype=float)
    for axes, (weights, own) in zip(all_axes, panels, strict=True):
        _enforcement_marks(axes, own, methods)
        axes.set(title=f"Weights: {weights}", xlim=(scores.min() - 0.03, scores.max() + 0.03))
        axes.grid(axis="x")
        for row in range(1, len(systems)):
            axes.axhline(row - 0.5, color=LIGHT, lw=0.8)
    return labelled(figure, "F1 before and after enforcement")


def _enforcement_marks(axes: Any, marks: pd.DataFrame, methods: Sequence[str]) -> None:
    raw = marks.drop_duplicates("row")
    ends = raw["row"] - 0.42, raw["row"] + 0.42
    axes.vlines(raw["f1_raw"], *ends, color="black", lw=1, zorder=1, label="before enforcement")
    for lane, method in enumerate(methods, start=1):
        own = marks[marks["method"] == method]
        marker, colour = METHODS[method]
        heights = own["row"] - 0.5 + lane / (len(methods) + 1)
        axes.hlines(heights, own["f1_raw"], own["f1_after"], color=colour, lw=0.6, zorder=1)
        axes.plot(own["f1_after"], heights, marker, color=colour, ms=4.5, label=method)


def _number(axes: Any, points: Any, ranks: list[int]) -> None:
    """Each number takes the nearest place that covers no other, and no point."""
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
        style = {"size": 7.5, "ha": "center", "va": "center", "in_layout": False}
        style["bbox"] = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}
        axes.annotate(str(rank), point, 72 * offset, "data", "offset points", line, **style)


def _around() -> Iterator[Any]:
    for ring in count(2):
        for angle in np.linspace(0, 2 * np.pi, 4 * ring, endpoint=False):
            yield 0.4 * LABEL * ring * np.array([np.cos(angle), np.sin(angle)])
