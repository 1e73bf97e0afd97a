"""The browser's files. A page on disk may not fetch data, so each part is a script."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from tempre.core.documents import Document
from tempre.report.browser.cases import KINDS, Cases
from tempre.report.demo_notice import DEMO_NOTICE


def write_system(cases: Cases, documents: Sequence[Document], folder: Path) -> None:
    """Write one system's data for the error browser, with a file for each note and an index."""
    folder.mkdir(parents=True, exist_ok=True)
    index = []
    for number, document in enumerate(documents):
        note = cases.of(document)
        _write(note, folder / f"{number}.js")
        counts = Counter[str]()
        for pair in note["pairs"]:
            counts.update(pair["kinds"])
        index.append({"id": document.id, "counts": counts})
    _write(index, folder / "index.js")


def write_page(dataset: str, systems: Sequence[str], path: Path, is_demo: bool = False) -> None:
    """Write the error browser's page for a dataset and its systems."""
    templates = Environment(
        loader=PackageLoader("tempre.report.browser", "."),
        autoescape=True,
        undefined=StrictUndefined,
    )
    page = templates.get_template("page.html").render(
        dataset=dataset, systems=systems, kinds=KINDS, demo_notice=DEMO_NOTICE if is_demo else None
    )
    path.write_text(page, encoding="utf-8")


def write_link_style(dataset: str, path: Path) -> None:
    """Write the style that shows the report's link to this browser.

    The report looks for it when it is opened, so it does not matter which of the two is made first.
    """
    path.write_text(f'[id="{dataset}/browser"] .if-made {{ display: block; }}\n', encoding="utf-8")


def _write(value: object, path: Path) -> None:
    """Write a value as a script that hands it to the page."""
    path.write_text(f"document.currentScript.give(JSON.parse({json.dumps(json.dumps(value))}));\n")
