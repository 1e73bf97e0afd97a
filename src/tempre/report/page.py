"""The report as one HTML file, with its figures inside."""

from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from tempre.config import FLOORS
from tempre.report.tables import KEYS
from tempre.zeroshot.answers import Answer

NOTABLE_SHARE = 0.1


def render(tables: Mapping[str, pd.DataFrame], figures: Sequence[Path]) -> str:
    """`figures` lie at `{dataset}/distance/{system}.png`."""
    templates = Environment(
        loader=PackageLoader("tempre", "report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["score"] = lambda value: "–" if pd.isna(value) else f"{value:.3f}"
    templates.filters["share"] = lambda value: "–" if pd.isna(value) else f"{value:.1%}"
    templates.filters["number"] = lambda value: f"{value:,}"
    sections = [_section(name, tables, figures) for name in tables["corpora"]["dataset"]]
    return templates.get_template("page.html").render(sections=sections, notable=NOTABLE_SHARE)


def remove_other_figures(folder: Path, current: Iterable[Path]) -> None:
    """Figures of systems that have left the config would otherwise be shared with the report."""
    kept = {path.with_suffix("") for path in current}
    for path in folder.glob("*/distance/*"):
        if path.suffix in (".png", ".pdf") and path.with_suffix("") not in kept:
            path.unlink()


def _section(
    dataset: str, tables: Mapping[str, pd.DataFrame], figures: Sequence[Path]
) -> dict[str, Any]:
    own = {name: table[table["dataset"] == dataset] for name, table in tables.items()}
    rows = own["scores"].merge(own["consistency"], on=KEYS)
    rows = rows.assign(floor=rows["system"].isin(FLOORS))
    rows = rows.sort_values("f1", ascending=False, kind="stable")
    floors, models = rows[rows["floor"]], rows[~rows["floor"]]
    images = {path.stem: path for path in figures if path.parents[1].name == dataset}
    ranked = [*models.loc[models["variant"] == "raw", "system"], *floors["system"]]
    answers = own["answers"]
    questions = answers[[answer.value for answer in Answer]].sum(axis="columns")
    answers = answers.assign(unparsed_share=answers["unparsed"] / questions)
    return {
        "name": dataset,
        "corpus": own["corpora"].to_dict("records")[0],
        "rows": rows.to_dict("records"),
        "best_floor": floors.iloc[0],
        "systems": models["system"].nunique(),
        "above_floor": models.loc[models["f1"] > floors["f1"].max(), "system"].nunique(),
        "answers": answers.to_dict("records"),
        "figures": {
            system: b64encode(images[system].read_bytes()).decode()
            for system in ranked
            if system in images
        },
    }
