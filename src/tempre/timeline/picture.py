"""One note's timeline."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from tempre.documents import Document
from tempre.report.figures import BLUE, GREY, ORANGE, labelled, lines, short

NAME_LENGTH = 40


def draw_timeline(document: Document, relations: pd.DataFrame) -> Figure:
    intervals = {
        id: (begin, finish)
        for end in ("source", "target")
        for id, begin, finish in relations[[end, f"{end}_begin", f"{end}_finish"]].to_numpy()
    }
    mentions = sorted(document.mentions, key=lambda mention: intervals[mention.id])
    names = [f"{short(document.surface(m), NAME_LENGTH)} ({short(m.id, 12)})" for m in mentions]
    figure, (axes,) = lines(names, 6.5)
    begins, finishes = np.array([intervals[mention.id] for mention in mentions]).T
    for kind, colour in (("event", BLUE), ("time", ORANGE)):
        if own := [place for place, mention in enumerate(mentions) if mention.kind == kind]:
            axes.barh(own, (finishes - begins)[own], 0.6, begins[own], color=colour, label=kind)
    axes.set(xticks=[], xlim=(-0.2, finishes.max() + 0.2))
    axes.set_title(short(document.id, 60), loc="left", color=GREY)
    axes.grid(axis="y")
    return labelled(figure, "Time →   A model's reading. Bars show order only, not duration.")
