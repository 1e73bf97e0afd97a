"""A picture of each note's timeline."""

import logging
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tempre.core.documents import Document
from tempre.core.relations import VAGUE
from tempre.report.figures.figure_style import BLUE, GREY, ORANGE, labelled, lines, save_as, short
from tempre.timeline.users_notes import file_name
from tempre.util.files import close_to_others, writing

NAME_LENGTH = 40
CAPTION = (
    "Time →   A model's reading. Bars show order only, not duration.\n"
    "What the note denies, rules out or only plans is drawn like any other event."
)
NOTICE = "This is a research result and not a medical record. Do not use it for clinical decisions."

log = logging.getLogger(__name__)


def write_pictures(documents: Sequence[Document], relations: pd.DataFrame, folder: Path) -> None:
    rows = relations.groupby("document")
    drawn = set()
    for document in documents:
        name = file_name(document.id)
        drawn.add(name)
        with writing(folder / name), warnings.catch_warnings(record=True, action="always") as said:
            save_as(draw_timeline(document, rows.get_group(document.id)), folder / name)
        for ending in ("png", "pdf"):
            close_to_others(folder / f"{name}.{ending}")
        if any("missing from font" in str(warning.message) for warning in said):
            log.warning(
                f"{name}.png has boxes for letters that the font lacks; relations.csv has them"
            )
    if others := {picture.stem for picture in folder.glob("*.png")} - drawn:
        log.warning(
            f"{folder} also holds pictures that are not of these notes, such as {min(others)}.png"
        )


def draw_timeline(document: Document, relations: pd.DataFrame) -> Figure:
    """A mention whose pairs are all vague has no place in time, and so gets no bar."""
    intervals = {}
    for end in ("source", "target"):
        for id, begin, finish in relations[[end, f"{end}_begin", f"{end}_finish"]].to_numpy():
            intervals[id] = begin, finish
    definite = relations[relations["relation"] != VAGUE]
    placed = {*definite["source"], *definite["target"]}
    mentions = sorted(document.mentions, key=lambda m: (m.id not in placed, intervals[m.id]))
    names = [
        f"{short(document.surface(mention), NAME_LENGTH)} ({short(mention.id, 12)})"
        + ("" if mention.id in placed else ", time unknown")
        for mention in mentions
    ]
    figure, (axes,) = lines(names, 6.5)
    begins, finishes = np.array([intervals[mention.id] for mention in mentions]).T
    for kind, colour in (("event", BLUE), ("time", ORANGE)):
        rows = [row for row, each in enumerate(mentions) if each.kind == kind and each.id in placed]
        if rows:
            axes.barh(rows, (finishes - begins)[rows], 0.6, begins[rows], color=colour, label=kind)
    axes.set(xticks=[], xlim=(-0.2, finishes.max() + 0.2))
    axes.set_title(f"{short(document.id, 60)}\n{NOTICE}", loc="left", color=GREY)
    axes.grid(axis="y")
    return labelled(figure, CAPTION)
