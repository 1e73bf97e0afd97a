"""The report as one HTML file, with its figures inside."""

from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from tempre.config import GOLD
from tempre.config.reserved_names import DICTIONARY, NEAREST_TIME
from tempre.core.variants import ENFORCED
from tempre.evaluation.distance_baseline import SCORED_NOTES
from tempre.evaluation.uncertainty import LEVEL
from tempre.report.containment_tables import published
from tempre.report.report_tables import composition
from tempre.report.row_selection import KEYS, Tables, against, ranking, select
from tempre.report.score_warnings import TITLES, warnings

PLAIN_TABLES = (
    *("answers", "provenance", "statistics", "candidates", "imports"),
    *("classifiers", "mentions", "end_to_end"),
)
FURTHER = {
    "awareness_f1": "Awareness",
    "contains_f1": "CONTAINS",
    "five_f1": "F1 of five",
    "five_awareness_f1": "Awareness of five",
}
FORMS = {
    "score": "{:.3f}",
    "change": "{:+.3f}",
    "share": "{:.1%}",
    "number": "{:,.0f}",
    "text": "{}",
}


def render(tables: Tables, figures: Sequence[Path], missing: Sequence[str] = ()) -> str:
    """`figures` lie at `{dataset}/{kind}/{subject}.png`. Those in `missing` did not finish."""
    templates = Environment(
        loader=PackageLoader("tempre.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    for name, form in FORMS.items():
        templates.filters[name] = lambda v, form=form: "–" if pd.isna(v) else form.format(v)
    templates.filters["image"] = lambda path: b64encode(path.read_bytes()).decode()
    templates.globals.update(
        titles=TITLES, level=LEVEL, scored_notes=SCORED_NOTES, dictionary=DICTIONARY
    )
    drawn: dict[str, Any] = defaultdict(lambda: defaultdict(dict))
    for path in figures:
        drawn[path.parents[1].name][path.parent.name][path.stem] = path
    return templates.get_template("page.html").render(
        sections=[
            _section(select(tables, dataset=name)) | {"name": name, "figures": drawn[name]}
            for name in tables["corpora"]["dataset"]
        ],
        prompts={path.stem: path for path in figures if path.parent.name == "prompts"},
        algebra=tables["composition"].merge(tables["inverses"]).to_dict("records"),
        points=composition("start-points").to_dict("records")
        if "start-points" in {*tables["corpora"]["scheme"]}
        else [],
        published=published().to_dict("records"),
        missing=missing,
    )


def remove_other_figures(folder: Path, current: Iterable[Path]) -> None:
    """Those of a system that left the config, or of a corpus now restricted, must not be shared."""
    kept = {path.with_suffix("") for path in current}
    for path in folder.rglob("*"):
        if path.suffix in (".png", ".pdf") and path.with_suffix("") not in kept and path.is_file():
            path.unlink()


def _section(own: Tables) -> dict[str, Any]:
    return {
        "corpus": own["corpora"].to_dict("records")[0],
        "warnings": list(warnings(own)),
        "parts": [_part(select(own, pairs=pairs)) for pairs in own["scores"]["pairs"].unique()],
        "gold": own["consistency"].set_index("system").loc[GOLD].to_dict(),
        "containment": _containment(own),
        **{name: own[name].to_dict("records") for name in PLAIN_TABLES},
    }


def _part(tables: Tables) -> dict[str, Any]:
    """The results on one pair set."""
    ranked = ranking(tables)
    order = {system: rank for rank, system in enumerate(ranked["system"], start=1)}
    tests = tables["comparisons"].query("family == 'variants'")[[*KEYS, "difference", "p_holm"]]
    variants = tables["scores"].merge(tests, on=KEYS)

    adapted = tables["provenance"].dropna(subset="adapter")["system"]

    def records(rows: pd.DataFrame) -> list[dict[Any, Any]]:
        rows = rows.assign(rank=rows["system"].map(order))
        rows["adapter"] = rows["system"].isin(adapted)
        for mark in ("floor", "trained"):
            rows[mark] = rows["system"].isin(ranked.loc[ranked[mark], "system"])
        return rows.sort_values("rank", kind="stable").to_dict("records")

    controlled = tables["comparisons"].query("family == 'transitivity'")
    controlled = controlled[KEYS].assign(gain=controlled["difference"], p_gain=controlled["p_holm"])
    further = [*KEYS, "f1_low", "f1_high", "difference", "p_holm", *FURTHER]
    enforced = tables["enforcement"].merge(variants[further], on=KEYS)
    return {
        "pairs": ranked["pairs"].iloc[0],
        "rows": records(ranked),
        "variants": records(variants[~variants["variant"].isin(ENFORCED)]),
        "enforced": records(enforced.merge(controlled, "left", KEYS)),
        "spread": records(select(tables, variant="raw")["spread"]),
        "further": {name: title for name, title in FURTHER.items() if ranked[name].notna().any()},
        "has_thinking": ranked["thinking_per_pair"].gt(0).any(),
        "has_adapters": not adapted.empty,
        "symmetry": ranked["symmetry"].notna().any(),
    }


def _containment(tables: Tables) -> dict[str, Any] | None:
    scores, training = tables["containment"], tables["training"]
    if training.empty:
        return None
    floor = scores.loc[scores["system"] == NEAREST_TIME, "f1"].max()
    tests = against(tables["containment_comparisons"], NEAREST_TIME)
    return {
        "rows": scores.assign(p_floor=scores["system"].map(tests)).to_dict("records"),
        "beside": scores["paper_row"].notna().any(),
        "weak": scores.loc[scores["seeds"].notna() & (scores["f1"] <= floor), "system"].tolist(),
        "training": training.to_dict("records"),
    }
