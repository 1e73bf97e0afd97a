"""The rows of the page's tables, with the marks and the comparisons that the CSV files lack."""

from collections.abc import Mapping

import pandas as pd

from tempre.config import GOLD
from tempre.config.reserved_names import DICTIONARY, NEAREST_TIME
from tempre.config.systems import System
from tempre.core.relations import spell
from tempre.core.variants import DERIVED, ENFORCED
from tempre.report.number_formats import score
from tempre.report.row_selection import (
    KEYS,
    Row,
    Tables,
    all_variants,
    containment_scores,
    planned_comparisons,
    planned_on_links,
    ranking,
    select,
    with_raw_scores,
)


def pair_set_rows(tables: Tables) -> dict[str, list[Row]]:
    """Return the rows of each kind of table on one pair set, with the best system first."""
    ranked = ranking(tables)
    marks = _marks(ranked, tables["provenance"])
    variants = with_raw_scores(all_variants(tables))

    def marked(rows: pd.DataFrame) -> list[Row]:
        rows = rows.merge(marks, on="system").sort_values("rank", kind="stable")
        return rows.to_dict("records")

    return {
        "ranked": marked(ranked),
        "planned": [*map(_with_sides, planned_comparisons(tables).to_dict("records"))],
        "labels": marked(_labels(tables)),
        "derived": marked(variants[variants["variant"].isin(DERIVED)]),
        "enforced": marked(variants[variants["variant"].isin(ENFORCED)]),
        "controlled": marked(_against_controls(tables)),
        "effects": marked(_effects(tables["enforcement"])),
        "spread": marked(select(tables, variant="raw")["spread"]),
    }


def gold_consistency_row(tables: Tables) -> Row:
    """Return the row on the consistency of the gold labels themselves."""
    rows = tables["consistency"]
    (row,) = rows[rows["system"] == GOLD].to_dict("records")
    return row | {"system": "gold labels", "tag": "reference"}


def containment_rows(tables: Tables) -> list[Row]:
    """Return the rows of CONTAINS scores, with the baseline and the oracles tagged."""
    rows = containment_scores(tables).to_dict("records")
    for row in rows:
        if row["system"] == NEAREST_TIME:
            row["tag"] = "baseline"
        elif pd.isna(row["seeds"]):
            row["tag"] = "reference"
    return rows


def planned_link_rows(tables: Tables) -> list[Row]:
    """Return the rows of the planned comparisons between CONTAINS systems."""
    return [*map(_with_sides, planned_on_links(tables).to_dict("records"))]


def no_better_than_baseline(rows: list[Row]) -> list[str]:
    """Name the systems in `containment_rows` whose F1 is not above the baseline's."""
    baseline = max((row["f1"] for row in rows if row.get("tag") == "baseline"), default=-1)
    return [row["system"] for row in rows if "tag" not in row and row["f1"] <= baseline]


def methods_and_weights(variants: list[str]) -> set[str]:
    """Return the enforcement methods and the kinds of weights that these variants use."""
    return {ENFORCED[name].method for name in variants} | {
        ENFORCED[name].weights for name in variants
    }


def mention_rows(tables: Tables) -> list[Row]:
    """Return the rows of the taggers' scores, with the dictionary tagged as the baseline."""
    rows = tables["mentions"].to_dict("records")
    for row in rows:
        if row["system"] == DICTIONARY:
            row["tag"] = "baseline"
    return rows


def provenance_rows(tables: Tables) -> list[Row]:
    """Return the rows of provenance, with long values shortened and a column `ran_on`."""
    rows = tables["provenance"]
    shortened = {
        column: rows[column].map(lambda text, length=length: text[:length], na_action="ignore")
        for column, length in (("revision", 12), ("began", 10), ("prompt_digest", 8))
    }
    ran_on = rows["host"].astype(object).where(rows["host"].notna(), rows["hardware"])
    return rows.assign(**shortened, ran_on=ran_on).to_dict("records")


def seed_rows(table: pd.DataFrame) -> list[Row]:
    """Return a row for each group of seeds in `seeds.csv` or `learning_curve.csv`."""
    keys = table.columns.intersection(["task", "pairs", "system", "training_notes", "is_drawn"])
    groups = table.groupby([*keys], sort=False, dropna=False)
    return [own.iloc[0].to_dict() | {"each": ", ".join(map(score, own["f1"]))} for _, own in groups]


def system_facts(tables: Tables, systems: Mapping[str, System]) -> dict[str, Row]:
    """Tell what each system of a dataset is. A name tells nothing, since users choose it freely."""
    facts: dict[str, Row] = {}
    scores = tables["scores"].drop_duplicates("system")
    provenance = {row["system"]: row for row in tables["provenance"].to_dict("records")}
    classifiers = {row["system"]: row for row in tables["classifiers"].to_dict("records")}
    seeds = tables["classifiers"].groupby("system")["seed"].nunique()
    members = tables["ensembles"].set_index("system")["members"]
    for system in scores.loc[~scores["floor"], "system"]:
        prompt = systems[system].prompt
        if prompt and system in provenance:
            facts[system] = provenance[system] | {"role": "prompted", "prompt": prompt}
        elif system in classifiers:
            facts[system] = classifiers[system] | {"role": "classifier", "seeds": seeds[system]}
        elif system in members:
            facts[system] = {"role": "ensemble", "members": members[system].split()}
        else:
            facts[system] = provenance.get(system, {}) | {"role": "imported"}
    for system in scores.loc[scores["floor"], "system"]:
        facts[system] = {"role": "baseline"}
    return facts


def containment_facts(tables: Tables) -> dict[str, Row]:
    """Return what the page needs to describe each CONTAINS system, by its name."""
    roles = {None: "containment", "baseline": "baseline", "reference": "oracle"}
    return {
        row["system"]: row | {"role": roles[row.get("tag")]} for row in containment_rows(tables)
    }


def tagger_facts(tables: Tables) -> dict[str, Row]:
    """Return what the page needs to describe each tagger, by its name."""
    return {row["system"]: row | {"role": row.get("tag", "tagger")} for row in mention_rows(tables)}


def _marks(ranked: pd.DataFrame, provenance: pd.DataFrame) -> pd.DataFrame:
    """Return each system's rank, and its tag as a baseline, trained or with an adapter."""
    systems = ranked["system"]
    tags = pd.Series("", index=ranked.index)
    tags[systems.isin(provenance.dropna(subset="adapter")["system"])] = "adapter"
    tags[ranked["trained"]] = "trained"
    tags[ranked["floor"]] = "baseline"
    return pd.DataFrame({"system": systems, "rank": ranked.index + 1, "tag": tags})


def _with_sides(test: Row) -> Row:
    """Name the two sides of a planned comparison as the config does."""
    first, second = (
        f"{test[system]}/{test[variant]}".removesuffix("/raw")
        for system, variant in (("system", "variant"), ("other", "other_variant"))
    )
    return test | {"first": first, "second": second}


def _labels(tables: Tables) -> pd.DataFrame:
    """Return each system's scores by label, with the labels as the scheme spells them."""
    (scheme,) = tables["corpora"]["scheme"]
    labels = select(tables, variant="raw")["labels"]
    return labels.assign(label=[spell(name, scheme) for name in labels["label"]])


def _against_controls(tables: Tables) -> pd.DataFrame:
    """Return each transitive variant's test against `unique`, with the F1 of both."""
    tests = tables["comparisons"].query("family == 'transitivity'")
    scores = tables["scores"][[*KEYS, "f1"]]
    controls = scores.rename(columns={"variant": "other_variant", "f1": "f1_control"})
    return tests.merge(scores, on=KEYS).merge(controls, on=[*KEYS[:-1], "other_variant"])


def _effects(enforcement: pd.DataFrame) -> pd.DataFrame:
    """Add to each enforced variant the name of the variant that it starts from."""
    return enforcement.assign(basis=[ENFORCED[name].basis for name in enforcement["variant"]])
