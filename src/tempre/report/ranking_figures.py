"""The figures that put all systems side by side. `rows` are their raw scores, the best first."""

from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tempre.core.variants import ENFORCED
from tempre.report.figure_style import BLUE, CHARACTER, GREEN, GREY, ORANGE, RED, labelled, lines

MEASURES = {"f1": "F1", "macro_f1": "Macro F1", "strict_f1": "Strict F1"}
MARKERS = {"unique": "s", "ilp": "o", "timeline": "^"}
COLOURS = {"answers": BLUE, "probabilities": GREEN, "debiased": RED}
FLOOR: dict[str, Any] = {"color": ORANGE, "ls": "--", "lw": 1.2, "label": "best floor"}

SIDE, LABEL = 3.0, 0.19
"""Inches: of a scatter plot, and between two of its numbers."""


def plot_ranking(rows: pd.DataFrame) -> Figure:
    figure, all_axes = lines(rows["system"].tolist(), 7.2, len(MEASURES))
    places, is_floor = np.arange(len(rows)), rows["floor"].to_numpy(dtype=bool)
    is_trained = rows["trained"].to_numpy(dtype=bool)
    for axes, (name, title) in zip(all_axes, MEASURES.items(), strict=True):
        for own, colour, marker, label in (
            (is_trained, GREEN, "s", "trained"),
            (~is_floor & ~is_trained, BLUE, "o", "system"),
            (is_floor, ORANGE, "D", "floor"),
        ):
            if own.any():
                ends = (rows[f"{name}_{end}"][own].astype(float) for end in ("low", "high"))
                axes.hlines(places[own], *ends, color=colour)
                axes.plot(rows[name][own], places[own], marker, color=colour, ms=4.5, label=label)
        axes.axvline(rows[name][is_floor].max(), **FLOOR)
        axes.set(title=title, xlim=(-0.03, 1.03), xticks=np.linspace(0, 1, 6))
        axes.grid()
    return labelled(figure, "With 95% intervals over documents")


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
        for is_floor, colour, marker in ((False, BLUE, "o"), (True, ORANGE, "D")):
            axes.plot(
                *own.loc[own["floor"] == is_floor, [name, "f1"]].T.to_numpy(),
                marker,
                color=colour,
                ms=4,
            )
        axes.axhline(rows.loc[rows["floor"], "f1"].max(), **FLOOR)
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
    systems = rows["system"].tolist()
    figure, (axes,) = lines(systems, 6.5)
    figure.set_figheight(figure.get_figheight() * 1.3 + 0.3)
    place = enforcement["system"].map(systems.index)
    ends = enforcement.groupby(place)[["f1_before", "f1_after"]]
    axes.hlines(sorted(set(place)), ends.min().min(axis=1), ends.max().max(axis=1), color="#BBBBBB")
    axes.plot(rows["f1"], range(len(rows)), "|", color="black", ms=11, mew=1.6, label="as answered")
    for name, variant in ENFORCED.items():
        if (own := enforcement["variant"] == name).any():
            shift = 0.22 * (list(MARKERS).index(variant.method) - 1)
            style = {"color": COLOURS[variant.weights], "ms": 4.5, "fillstyle": "none"}
            marker = MARKERS[variant.method]
            axes.plot(enforcement["f1_after"][own], place[own] + shift, marker, label=name, **style)
    axes.grid(axis="x")
    return labelled(figure, "F1 before and after enforcement")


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
