"""The paper's Figures 1 and 2."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tempre.core.documents import Document, Mention
from tempre.core.relations import READINGS, VAGUE, Relation
from tempre.report.figures.examples import Names, Passage, Repair, is_right
from tempre.report.figures.style import BLUE, GREEN, GREY, PURPLE, RED, notice, short

CORNERS = np.array([(0.14, 0.16), (0.5, 0.9), (0.86, 0.16)])
SIDES = [(0, 1), (1, 2), (0, 2)]
COLOURS = [BLUE, RED, PURPLE]

NAME_LENGTH, CONTEXT, LINE = 22, 70, 100
"""The most characters of a mention in a diagram, of the text on each side, and of a line."""


def draw_passage(passage: Passage | None, dataset: str) -> Figure:
    """Draw a passage with its gold relations and a timeline, as in Kougia et al.'s Figure 1."""
    if passage is None:
        return notice(f"{dataset} has no pair with a single gold label")
    mentions = sorted(passage.intervals)
    names = [passage.document.surface(mention) for mention in mentions]
    lines = _excerpt(passage.document, mentions)
    figure = Figure(figsize=(8.5, 3.3 + 0.2 * len(lines)))
    panels = figure.subplot_mosaic("tt;gl", height_ratios=[0.2 * len(lines), 2.6])
    title = f"{dataset}, {short(passage.document.id, 60)}"
    panels["t"].set_title(title, loc="left", fontsize=9, color=GREY)
    _write(panels["t"], lines)

    arrows = {(mentions.index(i), mentions.index(j)): v for (i, j), v in passage.labels.items()}
    _graph(panels["g"], names, COLOURS, {side: (label, "black") for side, label in arrows.items()})
    panels["g"].set_title("Gold relations", fontsize=10)

    axes = panels["l"]
    begins, finishes = np.array([passage.intervals[mention] for mention in mentions]).T
    axes.barh(range(len(names)), finishes - begins, 0.45, begins, color=COLOURS)
    axes.set_yticks(range(len(names)), [short(name, NAME_LENGTH) for name in names])
    axes.set(xticks=[], xlabel="time →", xlim=(-0.2, finishes.max() + 0.2))
    axes.set_title("A timeline that fits them", fontsize=10)
    axes.invert_yaxis()
    return figure


def draw_repairs(repairs: Sequence[Repair], system: str) -> Figure:
    """Draw broken triangles before and after the ILP, as in Kougia et al.'s Figure 2."""
    if not repairs:
        return notice(f"{system} breaks transitivity in no triangle")
    figure = Figure(figsize=(10.5, 0.4 + 2.9 * len(repairs)))
    figure.suptitle(system, fontsize=10, color=GREY)
    for row, repair in zip(figure.subplots(len(repairs), 3, squeeze=False), repairs, strict=True):
        panels = {
            "Predicted": list(map(_judged, repair.gold, repair.before)),
            "After ILP": list(map(_judged, repair.gold, repair.after)),
            "Gold": [
                ("\n".join(sorted(labels)) or "unlabelled", "black") for labels in repair.gold
            ],
        }
        for axes, (title, arrows) in zip(row, panels.items(), strict=True):
            _graph(axes, repair.names, ["black"] * 3, dict(zip(SIDES, arrows, strict=True)))
            axes.set_title(title, fontsize=10)
    return figure


def _judged(gold: Names, relations: Names) -> tuple[str, str]:
    """Return the label and the colour of an arrow, which show whether its prediction is right."""
    text = "\n".join(name for name in READINGS if name in relations)
    text = "all five" if relations == {*Relation} else text or VAGUE
    if not gold:
        return text, "black"
    return (f"{text} ✓", GREEN) if is_right(gold, relations) else (f"{text} ✗", RED)


def _graph(
    axes: Axes,
    names: Sequence[str],
    colours: Sequence[str],
    arrows: dict[tuple[int, int], tuple[str, str]],
) -> None:
    """Draw up to three mentions at a triangle's corners, with labelled arrows between them."""
    axes.set_axis_off()
    centred = {"ha": "center", "va": "center"}
    boxes = [
        axes.text(x, y, short(name, NAME_LENGTH), centred, size=9, color=colour, bbox=_box(colour))
        for (x, y), name, colour in zip(CORNERS, names, colours, strict=False)
    ]
    for (i, j), (text, colour) in arrows.items():
        ends = {"patchA": boxes[i].get_bbox_patch(), "patchB": boxes[j].get_bbox_patch()}
        style = {"arrowstyle": "-|>", "color": colour, **ends}
        axes.annotate("", tuple(CORNERS[j]), tuple(CORNERS[i]), arrowprops=style)
        x, y = (CORNERS[i] + CORNERS[j]) / 2
        if (i, j) == (0, 2):
            axes.text(x, y - 0.06, text, size=8, color=colour, ha="center", va="top")
        else:
            axes.text(x, y, text, centred, size=8, color=colour, bbox=_box("white"))


def _box(edge: str) -> dict[str, str]:
    """Return the style of a rounded white box with this edge colour."""
    return {"boxstyle": "round", "facecolor": "white", "edgecolor": edge}


Line = list[tuple[str, str]]
"""Characters with their colours."""


def _excerpt(document: Document, mentions: Sequence[Mention]) -> list[Line]:
    """Return the lines of text around the mentions, with an ellipsis for what lies between."""
    words = list(re.finditer(r"\S+", document.text))
    shown = [w for w in words if any(abs(w.start() - m.start) <= CONTEXT for m in mentions)]
    marked: Line = [("…", GREY), (" ", GREY)] if shown[:1] != words[:1] else []
    for word, following in pairwise([*shown, None]):
        assert word is not None
        for at in range(*word.span())[:LINE]:
            own = (c for m, c in zip(mentions, COLOURS, strict=False) if m.start <= at < m.end)
            marked.append((document.text[at], next(own, "black")))
        skipped = document.text[word.end() : following.start() if following else None].strip()
        marked += [(character, GREY) for character in (" … " if skipped else " ")]
    text = "".join(character for character, _ in marked)
    return [marked[slice(*line.span())] for line in re.finditer(f".{{1,{LINE}}} ", text)]


def _write(axes: Axes, lines: Sequence[Line]) -> None:
    """Draw lines of coloured characters in a fixed-width font."""
    axes.set(xlim=(0, LINE), ylim=(len(lines), 0))
    axes.set_axis_off()
    for row, line in enumerate(lines):
        column = 0
        for colour, run in groupby(line, key=lambda each: each[1]):
            # In a fixed-width font, leading spaces put each run exactly in its place.
            text = " " * column + "".join(character for character, _ in run)
            weight = "bold" if colour in COLOURS else "normal"
            font = {"family": "monospace", "size": 9, "weight": weight, "color": colour}
            axes.text(0, row + 0.8, text, font)
            column = len(text)
