"""A stand-in for drawing a report's figures, which takes most of the time of a small report."""

from tempre.pipeline import paths
from tempre.report.figures.drawing import Drawing, copy_for_paper


def save_blank(drawing: Drawing, names, threads):
    for name in names:
        stem = paths.under(drawing.root, f"{paths.FIGURES}/{name}")
        stem.parent.mkdir(parents=True, exist_ok=True)
        for ending in ("png", "pdf"):
            stem.with_name(f"{stem.name}.{ending}").touch()
        copy_for_paper(drawing.root, name)
