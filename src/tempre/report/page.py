"""The report as one HTML file, with its figures inside."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from tempre.config import FLOORS, GOLD
from tempre.report.tables import KEYS
from tempre.variants import ENFORCED
from tempre.zeroshot.answers import Answer

NOTABLE_SHARE = 0.1


def render(
    tables: Mapping[str, pd.DataFrame], figures: Sequence[Path], missing: Sequence[str] = ()
) -> str:
    """`figures` lie at `{dataset}/{kind}/{system}.png`. The systems in `missing` did not finish."""
    templates = Environment(
        loader=PackageLoader("tempre", "report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["score"] = lambda value: "–" if pd.isna(value) else f"{value:.3f}"
    templates.filters["share"] = lambda value: "–" if pd.isna(value) else f"{value:.1%}"
    templates.filters["number"] = lambda value: "–" if pd.isna(value) else f"{value:,.0f}"
    templates.filters["text"] = lambda value: "–" if pd.isna(value) else value
    sections = [_section(name, tables, figures) for name in tables["corpora"]["dataset"]]
    algebra = tables["composition"].merge(tables["inverses"]).to_dict("records")
    page = templates.get_template("page.html")
    return page.render(sections=sections, algebra=algebra, notable=NOTABLE_SHARE, missing=missing)


def remove_other_figures(folder: Path, current: Iterable[Path]) -> None:
    """Those of a system that left the config, or of a corpus now restricted, must not be shared."""
    kept = {path.with_suffix("") for path in current}
    for path in folder.glob("*/*/*"):
        if path.suffix in (".png", ".pdf") and path.with_suffix("") not in kept:
            path.unlink()


def _section(
    dataset: str, tables: Mapping[str, pd.DataFrame], figures: Sequence[Path]
) -> dict[str, Any]:
    own = {
        name: table[table["dataset"] == dataset]
        for name, table in tables.items()
        if "dataset" in table
    }
    rows = own["scores"].merge(own["consistency"], on=KEYS)
    rows = rows.assign(floor=rows["system"].isin(FLOORS), enforced=rows["variant"].isin(ENFORCED))
    rows = rows.sort_values("f1", ascending=False, kind="stable")
    floors, models = rows[rows["floor"]], rows[~rows["floor"]]
    ranked = [*models.loc[models["variant"] == "raw", "system"], *floors["system"].unique()]
    enforced = own["enforcement"].assign(floor=own["enforcement"]["system"].isin(FLOORS))
    enforced = enforced.sort_values("system", key=lambda s: s.map(ranked.index), kind="stable")
    answers = own["answers"]
    questions = answers[[answer.value for answer in Answer]].sum(axis="columns")
    answers = answers.assign(unparsed_share=answers["unparsed"] / questions)
    return {
        "name": dataset,
        "corpus": own["corpora"].to_dict("records")[0],
        "rows": rows[~rows["enforced"]].to_dict("records"),
        "gold": own["consistency"].set_index("system").loc[GOLD].to_dict(),
        "enforced": enforced.to_dict("records"),
        "best_floor": floors.iloc[0],
        "systems": models["system"].nunique(),
        "above_floor": models.loc[models["f1"] > floors["f1"].max(), "system"].nunique(),
        "answers": answers.to_dict("records"),
        "provenance": own["provenance"].to_dict("records"),
        "figures": _images([f for f in figures if f.parents[1].name == dataset], [*ranked, GOLD]),
    }


def _images(paths: Iterable[Path], order: Sequence[str]) -> dict[str, dict[str, str]]:
    images: dict[str, dict[str, str]] = defaultdict(dict)
    for path in sorted(paths, key=lambda path: order.index(path.stem)):
        images[path.parent.name][path.stem] = b64encode(path.read_bytes()).decode()
    return images
