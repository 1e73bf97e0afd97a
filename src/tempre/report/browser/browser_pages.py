"""The browser's files. A page on disk may not fetch data, so each part is a script."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader

from tempre.core.documents import Document
from tempre.report.browser.pair_cases import KINDS, Cases


def write_system(cases: Cases, documents: Sequence[Document], folder: Path) -> None:
    """A file for each note, and an index with their counts."""
    folder.mkdir(parents=True, exist_ok=True)
    index = []
    for number, document in enumerate(documents):
        _write(note := cases.of(document), folder / f"{number}.js")
        counts = Counter(kind for pair in note["pairs"] for kind in pair["kinds"])
        index.append({"id": document.id, "counts": counts})
    _write(index, folder / "index.js")


def write_page(dataset: str, systems: Sequence[str], path: Path) -> None:
    templates = Environment(loader=PackageLoader("tempre.report.browser", "."), autoescape=True)
    page = templates.get_template("page.html").render(dataset=dataset, systems=systems, kinds=KINDS)
    path.write_text(page, encoding="utf-8")


def _write(value: object, path: Path) -> None:
    path.write_text(f"document.currentScript.give(JSON.parse({json.dumps(json.dumps(value))}));\n")
