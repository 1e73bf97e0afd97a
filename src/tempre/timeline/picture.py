"""A picture of each note's timeline."""

import logging
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from tempre.report.figures.style import BLUE, GREY, ORANGE, save_as, short
from tempre.timeline.note_timeline import Timeline
from tempre.timeline.users_notes import file_name
from tempre.util.files import close_to_others, writing

NAME_LENGTH = 40
ROW, CHARACTER = 0.23, 0.075
"""The height of a mention's row and the width of each character of its name, in inches."""
CAPTION = (
    "Time →   A model's reading. Bars show order only, not duration.\n"
    "What the note denies, rules out or only plans is drawn like any other event."
)
NOTICE = "This is a research result and not a medical record. Do not use it for clinical decisions."

log = logging.getLogger(__name__)


def write_pictures(timeline: Timeline, folder: Path) -> bool:
    """Write a timeline's picture as PNG and PDF, and tell whether the font has all its letters."""
    name = file_name(timeline.document.id)
    with writing(folder / name), warnings.catch_warnings(record=True, action="always") as said:
        save_as(draw_timeline(timeline), folder / name)
    for ending in ("png", "pdf"):
        close_to_others(folder / f"{name}.{ending}")
    return not any("missing from font" in str(warning.message) for warning in said)


def warn_of_pictures(drawn: Sequence[Timeline], are_legible: Sequence[bool], folder: Path) -> None:
    """Warn of pictures with letters that the font lacks, and of pictures from other runs."""
    names = [file_name(each.document.id) for each in drawn]
    for name, is_legible in zip(names, are_legible, strict=True):
        if not is_legible:
            log.warning(
                f"{name}.png has boxes for letters that the font lacks; events.csv has them"
            )
    if others := {picture.stem for picture in folder.glob("*.png")} - {*names}:
        log.warning(
            f"{folder} also holds pictures that are not of this run, such as {min(others)}.png"
        )


def draw_timeline(timeline: Timeline) -> Figure:
    """Draw a note's timeline, with a horizontal bar for each mention.

    A mention without a rank has no place in time, and so gets no bar.
    """
    document, mentions = timeline.document, timeline.in_order()
    placed = {id for id, place in timeline.places.items() if place.rank}
    names = [
        f"{short(document.surface(mention), NAME_LENGTH)} ({short(mention.id, 12)})"
        + ("" if mention.id in placed else ", time unknown")
        for mention in mentions
    ]
    figure = Figure(figsize=(6.5 + CHARACTER * max(map(len, names)), 1.1 + ROW * len(names)))
    axes = figure.add_subplot(ylim=(len(names) - 0.5, -0.5))
    axes.set_yticks(range(len(names)), names)
    begins, finishes = np.array([timeline.places[each.id].interval for each in mentions]).T
    for kind, colour in (("event", BLUE), ("time", ORANGE)):
        rows = [row for row, each in enumerate(mentions) if each.kind == kind and each.id in placed]
        if rows:
            axes.barh(rows, (finishes - begins)[rows], 0.6, begins[rows], color=colour, label=kind)
    axes.set(xticks=[], xlim=(-0.2, finishes.max() + 0.2))
    axes.set_title(f"{short(document.id, 60)}\n{NOTICE}", loc="left", color=GREY)
    axes.grid(axis="y")
    if placed:
        figure.legend(loc="outside upper center", ncols=2)
    figure.supxlabel(CAPTION)
    return figure
