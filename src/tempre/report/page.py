"""The report as one HTML file, with its figures inside."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from tempre.config import FLOORS, GOLD
from tempre.config.names import NEAREST_TIME
from tempre.report.containment import published
from tempre.report.tables import KEYS
from tempre.variants import ENFORCED
from tempre.zeroshot.answers import Answer

NOTABLE_SHARE = 0.1
PLAIN_TABLES = ("provenance", "statistics", "candidates", "imports")
FURTHER = {
    "awareness_f1": "Awareness",
    "contains_f1": "CONTAINS",
    "five_f1": "F1 of five",
    "five_awareness_f1": "Awareness of five",
}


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
    facts = {"algebra": algebra, "published": published().to_dict("records")}
    return page.render(sections=sections, notable=NOTABLE_SHARE, missing=missing, **facts)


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
    parts = [_part(pairs, own) for pairs in own["scores"]["pairs"].unique()]
    answers = own["answers"]
    questions = answers[[answer.value for answer in Answer]].sum(axis="columns")
    answers = answers.assign(unparsed_share=answers["unparsed"] / questions)
    drawn = [figure for figure in figures if figure.parents[1].name == dataset]
    return {
        "name": dataset,
        "corpus": own["corpora"].to_dict("records")[0],
        "parts": parts,
        "gold": own["consistency"].set_index("system").loc[GOLD].to_dict(),
        "answers": answers.to_dict("records"),
        "figures": _images(drawn, [*parts[0]["ranked"], GOLD, "chunk-size", "distance"]),
        "containment": _containment(own["containment"], own["training"]),
        **{name: own[name].to_dict("records") for name in PLAIN_TABLES},
    }


def _part(pairs: str, tables: Mapping[str, pd.DataFrame]) -> dict[str, Any]:
    """The results on one pair set."""
    scores, enforced = (t[t["pairs"] == pairs] for t in (tables["scores"], tables["enforcement"]))
    rows = scores.merge(tables["consistency"], on=KEYS)
    rows = rows.assign(floor=rows["system"].isin(FLOORS), enforced=rows["variant"].isin(ENFORCED))
    rows = rows.sort_values("f1", ascending=False, kind="stable")
    floors, models = rows[rows["floor"]], rows[~rows["floor"]]
    ranked = [*models.loc[models["variant"] == "raw", "system"], *floors["system"].unique()]
    enforced = enforced.assign(floor=enforced["system"].isin(FLOORS))
    enforced = enforced.sort_values("system", key=lambda s: s.map(ranked.index), kind="stable")
    return {
        "pairs": pairs,
        "ranked": ranked,
        "rows": rows[~rows["enforced"]].to_dict("records"),
        "enforced": enforced.merge(scores[[*KEYS, *FURTHER]], on=KEYS).to_dict("records"),
        "further": {name: title for name, title in FURTHER.items() if rows[name].notna().any()},
        "best_floor": floors.iloc[0],
        "systems": models["system"].nunique(),
        "above_floor": models.loc[models["f1"] > floors["f1"].max(), "system"].nunique(),
    }


def _containment(scores: pd.DataFrame, training: pd.DataFrame) -> dict[str, Any] | None:
    if training.empty:
        return None
    floor = scores.loc[scores["system"] == NEAREST_TIME, "f1"].max()
    return {
        "rows": scores.to_dict("records"),
        "beside": scores["paper_row"].notna().any(),
        "weak": scores.loc[scores["seeds"].notna() & (scores["f1"] <= floor), "system"].tolist(),
        "training": training.to_dict("records"),
    }


def _images(paths: Iterable[Path], order: Sequence[str]) -> dict[str, dict[str, str]]:
    images: dict[str, dict[str, str]] = defaultdict(dict)
    for path in sorted(paths, key=lambda path: order.index(path.stem)):
        images[path.parent.name][path.stem] = b64encode(path.read_bytes()).decode()
    return images
