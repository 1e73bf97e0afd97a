"""Figures, in colours from Okabe and Ito's colour-blind-safe palette."""

from collections.abc import Iterable, Mapping
from typing import Any

from matplotlib.figure import Figure

BLUE, ORANGE, GREEN, RED, PURPLE = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7"
GREY = "#555555"


def plot_distance(system: dict[str, Any], floor: dict[str, Any]) -> Figure:
    """Kougia's Figure 3, with the floor in each bin, since the labels shift with distance."""
    bins = system["distance"]
    places = range(len(bins))
    figure = Figure(figsize=(8.5, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.bar(places, [bin["f1"] for bin in bins], color=BLUE, label=system["system"])
    floors = [bin["f1"] for bin in floor["distance"]]
    left, right = [place - 0.45 for place in places], [place + 0.45 for place in places]
    axes.hlines(floors, left, right, color=ORANGE, linewidth=2.5, label="majority floor")
    axes.set_xticks(places, [f"{span(bin)}\nn={bin['count']}" for bin in bins], fontsize=8)
    axes.set(xlabel=f"Characters between the mentions ({system['dataset']})", ylabel="F1")
    axes.set_ylim(0, 1.02)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    return figure


def save(figure: Figure, paths: Iterable[str]) -> None:
    for path in paths:
        # Without a date, the same figure gives the same bytes.
        figure.savefig(path, dpi=150, metadata={"CreationDate": None})


def span(bin: Mapping[Any, int]) -> str:
    low, high = bin["min_distance"], bin["max_distance"]
    return str(low) if low == high else f"{low}–{high}"
