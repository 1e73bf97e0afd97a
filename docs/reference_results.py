"""Rewrites the figures and tables on MACCROBAT from the predictions in `resources/reference/`.

python docs/reference_results.py /data/MACCROBAT
"""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from tempre.config import Report
from tempre.report.number_formats import p_value, score
from tempre.report.row_selection import ranking
from tempre.report.tables.relations import read_tables
from tempre.util import bundle

DOCS = Path(__file__).resolve().parent
PAGE, CONFIG = DOCS / "results.md", DOCS.parent / "config" / "reference.yaml"
FIGURES = ("ranking", "learning-curve")


def run(corpus: Path, folder: Path) -> Path:
    """Score the reference predictions in this folder, and return the report's."""
    own = folder / "corpus.yaml"
    own.write_text(yaml.safe_dump({"datasets": {"maccrobat": {"path": str(corpus.resolve())}}}))
    options = ["--configfile", str(CONFIG), str(own), "--directory", str(folder), "--cores", "all"]
    subprocess.run([*bundle.SNAKEMAKE, *options, "--quiet", "all"], check=True)
    return folder / "results" / "report"


def page(report: Path) -> str:
    """Return `results.md`, with each table that follows a marker written anew."""
    names = Report(**yaml.safe_load(CONFIG.read_text(encoding="utf-8"))["report"])
    tables = read_tables(report.glob("*.csv"))
    ranked = [
        [
            f"*{row['system']}*" if row["floor"] else names.display(row["system"]),
            score(row["f1"]),
            f"{score(row['f1_low'])}–{score(row['f1_high'])}",
            score(row["macro_f1"]),
            "" if row["floor"] else p_value(row["p_baseline"]),
        ]
        for row in ranking(tables).to_dict("records")
    ]
    curve = tables["learning_curve"].sort_values("training_notes")
    written = {
        "ranking": _table(["System", "F1", "95% interval", "Macro F1", "p"], ranked),
        "learning-curve": _table(
            ["Training notes", *map(str, curve["training_notes"])],
            [["F1", *map(score, curve["f1"])], ["Macro F1", *map(score, curve["macro_f1"])]],
        ),
    }
    text = PAGE.read_text(encoding="utf-8")
    for name, table in written.items():
        marker = f"<!-- reference_results.py writes the table: {name} -->\n\n"
        text, count = re.subn(rf"{marker}(\|.*\n)+", marker + table, text)
        if count != 1:
            raise ValueError(f"{PAGE} must have one table after the line {marker}")
    return text


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head, *body = ("| " + " | ".join(cells) + " |\n" for cells in [headings, *rows])
    return "".join([head, "|---" * len(headings) + "|\n", *body])


def main(corpus: str) -> None:
    with TemporaryDirectory() as folder:
        report = run(Path(corpus), Path(folder))
        PAGE.write_text(page(report), encoding="utf-8")
        for name in FIGURES:
            shutil.copyfile(report / f"figures/maccrobat/{name}/gold.png", DOCS / f"{name}.png")


if __name__ == "__main__":
    main(*sys.argv[1:])
