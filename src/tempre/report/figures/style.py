"""The one style of all figures, in colours from Okabe and Ito's colour-blind-safe palette."""

from pathlib import Path
from textwrap import fill

import matplotlib
from matplotlib.figure import Figure

BLUE, ORANGE, GREEN, RED, PURPLE = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7"
GREY, LIGHT = "#555555", "#E4E4E4"

DPI = 150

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
    """Save a figure as PNG and PDF, without a date, so that it always gives the same bytes."""
    figure.set_dpi(DPI)
    if figure.axes and (engine := figure.get_layout_engine()):
        engine.execute(figure)
    # With any layout engine, even "none", matplotlib would draw the figure twice for each file.
    with matplotlib.rc_context({"figure.constrained_layout.use": False}):
        figure.set_layout_engine(None)
        figure.savefig(f"{stem}.png", dpi=DPI)
        figure.savefig(f"{stem}.pdf", dpi=DPI, metadata={"CreationDate": None})


def notice(message: str) -> Figure:
    """Return a diagram that holds only a message on why there is nothing to draw."""
    figure = Figure(figsize=(8.5, 0.6))
    figure.text(0.5, 0.5, fill(message, 110), ha="center", va="center", color=GREY)
    return figure


def short(text: str, length: int) -> str:
    """Put a text on one line, and cut it to this length with an ellipsis."""
    text = " ".join(text.split())
    return text if len(text) <= length else f"{text[: length - 1]}…"
