"""The one style of all figures, in colours from Okabe and Ito's colour-blind-safe palette."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from textwrap import fill
from typing import Any

import matplotlib
from matplotlib.figure import Figure

BLUE, ORANGE, GREEN, RED, PURPLE = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7"
GREY, LIGHT = "#555555", "#E4E4E4"

DPI = 150
COLUMNS = 4
"""Of panels."""
ROW, CHARACTER = 0.23, 0.075
"""Inches for a system's line, and for each character of its name."""

matplotlib.rcParams.update(
    {
        "text.parse_math": False,  # A name or a mention with `$` stays text.
        "font.size": 9,
        "axes.titlesize": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "grid.color": LIGHT,
        "legend.frameon": False,
        "figure.labelsize": 9,
        "figure.constrained_layout.use": True,
        "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
    }
)


def save_as(figure: Figure, stem: Path | str) -> None:
    """Without a date, the same figure gives the same bytes."""
    figure.set_dpi(DPI)
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    # With any layout engine, even "none", matplotlib would draw the figure twice for each file.
    with matplotlib.rc_context({"figure.constrained_layout.use": False}):
        figure.set_layout_engine(None)
        figure.savefig(f"{stem}.png", dpi=DPI)
        figure.savefig(f"{stem}.pdf", dpi=DPI, metadata={"CreationDate": None})


def panels(
    figure: Figure, systems: Sequence[str], height: float = 2.1
) -> Iterator[tuple[str, Any]]:
    """One for each system, so that any number fit."""
    columns = min(COLUMNS, len(systems))
    rows = -(-len(systems) // columns)
    figure.set_size_inches(max(6.5, 2.5 * columns), 0.8 + height * rows)
    for number, system in enumerate(systems, start=1):
        axes = figure.add_subplot(rows, columns, number, ylim=(0, 1.04))
        axes.set_title(fill(system, 28))
        axes.tick_params(labelsize=8)
        yield system, axes


def lines(systems: Sequence[str], width: float, columns: int = 1) -> tuple[Figure, Any]:
    """A figure with a line for each system, the first on top."""
    names = CHARACTER * max(map(len, systems))
    figure = Figure(figsize=(width + names, 1.1 + ROW * len(systems)))
    axes = figure.subplots(1, columns, sharey=True, squeeze=False)[0]
    axes[0].set_yticks(range(len(systems)), systems)
    axes[0].set_ylim(len(systems) - 0.5, -0.5)
    return figure, axes


def labelled(figure: Figure, x: str) -> Figure:
    """With one legend for all panels."""
    handles = {}
    for axes in figure.axes:
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True):
            handles[label] = handle
    if handles:
        figure.legend(handles.values(), handles, loc="outside upper center", ncols=COLUMNS)
    figure.supxlabel(x)
    return figure


def notice(message: str) -> Figure:
    figure = Figure(figsize=(8.5, 0.6))
    figure.text(0.5, 0.5, fill(message, 110), ha="center", va="center", color=GREY)
    return figure


def short(text: str, length: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else f"{text[: length - 1]}…"


def span(bin: Mapping[Any, int]) -> str:
    low, high = bin["min_distance"], bin["max_distance"]
    return str(low) if low == high else f"{low}–{high}"
