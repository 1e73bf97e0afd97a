"""The report's CSV files. `docs/outputs.md` describes their columns."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from tempre.backends.interface import TOO_LONG
from tempre.config import Config
from tempre.config.systems import System
from tempre.core.relations import SCHEME_RELATIONS, Label, Relation, Scheme, compose, spell
from tempre.core.tables import as_text
from tempre.core.variants import ENFORCED
from tempre.corpora.common.loss_warnings import count_links
from tempre.evaluation.analysis import SAID
from tempre.evaluation.baselines import OTHER_SCORED_NOTES
from tempre.evaluation.enforcement_effect import CHANGES
from tempre.pairs.published_counts import statistics
from tempre.report.row_selection import KEYS
from tempre.report.tables.prompt_spread import spread
from tempre.zeroshot.yes_no_answers import Answer

Record = dict[str, Any]

LISTING_COUNTS = ["asked_again", "left_out"]
ANSWER_COLUMNS = [
    *["dataset", "system", *(answer.value for answer in Answer)],
    *["replies", "cut_off", TOO_LONG, "refused", "empty", *LISTING_COUNTS],
]
PROVENANCE_TEXT = [
    *["dataset", "system", "backend", "model", "revision", "dtype", "adapter", "quantization"],
    *["host", "served_as", "served_models", "template_date", "prompt_digest", "corpus_digest"],
    *["packages", "hardware", "began"],
]
TOKENS = ["prompt_tokens", "cached_tokens", "reply_tokens", "thinking_tokens"]
PROVENANCE_COUNTS = ["samples", "thinking_budget", "batched", *TOKENS]
PROVENANCE_COLUMNS = [
    *PROVENANCE_TEXT,
    *["seed", "temperature", "samples", "thinking_budget", "seconds", "replies", "batched"],
    *[*TOKENS, "cached_share", "cost", "tokens_per_pair", "computed_per_pair", "thinking_per_pair"],
]
CORPUS_COLUMNS = [
    *["dataset", "is_demo", "scheme", "documents", "mentions", "pairs", "triples"],
    *[*map(str, Label), "vague_pairs", "conflicting_pairs"],
    *["links", "duplicate_links", "contains_links", "dropped_links"],
    *["dropped", "noticed", "other_losses", "distance_from"],
]
PAPER = ["precision", "recall", "f1", "macro_f1", "strict_f1"]
OFFICIAL = [
    f"{measure}_{name}"
    for measure in ("awareness", "five_awareness", "contains")
    for name in ("precision", "recall", "f1")
]
INTERVALS = [f"{name}_{end}" for name in PAPER[2:] for end in ("low", "high")]
SPREAD = ["f1_min", "f1_max"]
SCORE_COLUMNS = [
    *[*KEYS, *PAPER, *SPREAD, *INTERVALS, "floor", "trained"],
    *[*(f"five_{name}" for name in PAPER), *OFFICIAL, "labels_per_pair", "thinking_per_pair"],
]
TEST = ["difference", "p", "p_holm"]
ANALYSES = {
    "intervals": [*KEYS, *INTERVALS, "labels_per_pair"],
    "comparisons": [*KEYS, "other", "other_variant", "family", *TEST],
    "labels": [*KEYS, "label", *PAPER[:3], "f1_low", "f1_high", "gold", "predicted"],
    "confusion": [*KEYS, "gold", *map(str, SAID)],
    "kinds": [*KEYS, "kind", "count", *PAPER[2:]],
    "shared_notes": [*KEYS[:3], "other", "documents", "f1", "other_f1", *TEST],
}
SYMMETRY = [*KEYS, "symmetry", "symmetry_pairs"]
CANDIDATE_COLUMNS = [
    *["dataset", "pairs", "rule", "found", "added", "gold", "gold_share", "ceiling", "remark"]
]
CONSISTENCY_COLUMNS = [
    *[*KEYS, "uniqueness", "none", "several", "triangles", "broken_triangles", "transitivity"],
    *["transitivity_any", "timelines", "undecided", "symmetry", "symmetry_pairs"],
]
IMPORT_COUNTS = ["pairs", "predicted", "outside", "outside_gold"]
IMPORT_COLUMNS = ["dataset", "system", *IMPORT_COUNTS, "unmatched"]
COMPARED = [*PAPER[:3], "uniqueness", "transitivity", "timelines", "broken_triangles"]
ENFORCEMENT_COLUMNS = [
    *KEYS,
    *(f"{name}_{when}" for name in COMPARED for when in ("before", "after")),
    *[*SPREAD, *CHANGES, "solver", "documents", "unproven", "gap", "seconds"],
]
NOTE_COUNTS = ["training_notes", "dev_notes", "folds"]
ORIGIN = [*NOTE_COUNTS, "learned_from"]
CLASSIFIER_COLUMNS = [
    *["dataset", "system", "fold", "seed", "model", "revision", "encoding", "chunk_size", "rate"],
    *["decay", "class_weights", "epochs", "dev_f1", *ORIGIN, "train_examples", "outputs"],
    *["train_seconds", "predict_seconds", "hardware", "dtype", "packages"],
]


def gather(
    settings: Config,
    systems: Sequence[System],
    scores: Sequence[Record],
    gold: Sequence[Record],
    corpora: Sequence[Record],
    reach: Sequence[Record],
    analyses: Sequence[Sequence[Record]],
    symmetries: Sequence[Sequence[Record]] = (),
    answers: Sequence[Record] = (),
    provenance: Sequence[Record] = (),
    imports: Sequence[Record] = (),
    classifiers: Sequence[Record] = (),
    baselines: Sequence[Record] = (),
) -> dict[str, pd.DataFrame]:
    """Build the CSV tables on pairs from the stored scores, analyses and records."""
    rules = {each["dataset"]: each["rules"] for each in reach}
    analysed = _analysis_tables(analyses)
    scored = _score_table(systems, scores, analysed.pop("intervals"), provenance)
    imported = [each | {"unmatched": listed(each["unmatched"])} for each in imports]
    inverses = [{"relation": each.value, "inverse": each.inverse.value} for each in Relation]
    tables = {
        **analysed,
        "scores": scored,
        "spread": spread(scored, systems),
        "consistency": _consistency_table([*scores, *gold], symmetries),
        "enforcement": pd.DataFrame(_enforcement_rows(scores), columns=ENFORCEMENT_COLUMNS),
        "distance": pd.DataFrame(_distance_rows(scores)),
        "answers": _whole(pd.DataFrame(answers, columns=ANSWER_COLUMNS), LISTING_COUNTS),
        "provenance": _whole(text_table(provenance, PROVENANCE_COLUMNS), PROVENANCE_COUNTS),
        "corpora": _corpus_table(corpora, baselines),
        "classifiers": _whole(
            text_table([*_seed_rows(classifiers)], CLASSIFIER_COLUMNS), [*NOTE_COUNTS, "fold"]
        ),
        "statistics": _statistics_table(settings, corpora, rules),
        "candidates": pd.DataFrame(_rule_rows(rules), columns=CANDIDATE_COLUMNS),
        "imports": _whole(pd.DataFrame(imported, columns=IMPORT_COLUMNS), IMPORT_COUNTS),
        "composition": composition("intervals"),
        "inverses": pd.DataFrame(inverses),
    }
    covers = {(each["dataset"], each["system"]): each.get("covers") for each in imports}
    return {name: _with_coverage(table, covers) for name, table in tables.items()}


def _with_coverage(
    table: pd.DataFrame, covers: Mapping[tuple[str, str], str | None]
) -> pd.DataFrame:
    """Say in each row of a file that lacks some notes how many it covers."""
    for names, column in (("system", "covers"), ("other", "other_covers")):
        if names in table:
            keys = zip(table["dataset"], table[names], strict=True)
            table = table.assign(**{column: pd.Series(map(covers.get, keys), table.index, "str")})
    return table


def read_tables(paths: Iterable[Path | str]) -> dict[str, pd.DataFrame]:
    """Read the report's CSV files, by their names without the ending."""
    return {Path(path).stem: read_csv(path) for path in paths}


def read_csv(path: Path | str) -> pd.DataFrame:
    """Read one of the report's CSV files.

    A dataset may be called `2012` or `NA`, so names are read as text.
    """
    names = dict.fromkeys(
        [
            *PROVENANCE_TEXT,
            "other",
            "covers",
            "other_covers",
            "mentions_from",
            "distance_from",
            "other_losses",
            "learned_from",
            "members",
        ],
        "str",
    )
    return pd.read_csv(path, dtype=names, keep_default_na=False, na_values=[""])


def text_table(records: Sequence[Record], columns: Sequence[str]) -> pd.DataFrame:
    """Build a table from records, with no cell that a spreadsheet would run as a formula."""
    return pd.DataFrame([*map(_without_formulas, records)], columns=list(columns))


def _without_formulas(record: Record) -> Record:
    return {key: as_text(cell) if isinstance(cell, str) else cell for key, cell in record.items()}


def _whole(table: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """Keep these columns as whole numbers, although some rows lack a value."""
    return table.astype(dict.fromkeys(columns, "Int64"))


def _analysis_tables(analyses: Sequence[Sequence[Record]]) -> dict[str, pd.DataFrame]:
    """Join the analyses of all datasets and pair sets into one table of each kind."""
    tables = {}
    for name, columns in ANALYSES.items():
        rows = []
        for of_pair_set in chain(*analyses):
            rows += [of_pair_set | row for row in of_pair_set[name]]
        tables[name] = pd.DataFrame(rows, columns=columns)
    return tables


def _score_table(
    systems: Sequence[System],
    scores: Sequence[Record],
    intervals: pd.DataFrame,
    provenance: Sequence[Record],
) -> pd.DataFrame:
    """Build `scores.csv`, with each result's scores, its intervals and its system's kind."""
    rows = [_keys(each) | each["scores"] | _spread(each) for each in scores]
    table = pd.DataFrame(rows).merge(intervals, "left", KEYS)
    keys = list(zip(table["dataset"], table["system"], strict=True))
    by_key = {(each.dataset, each.name): each for each in systems if each.task == "pairs"}
    table["floor"] = [by_key[key].source == "baseline" for key in keys]
    table["trained"] = [by_key[key].is_trained for key in keys]
    thinking = {
        (each["dataset"], each["system"]): each.get("thinking_per_pair") for each in provenance
    }
    table["thinking_per_pair"] = pd.Series(map(thinking.get, keys), dtype=float)
    return table.reindex(columns=SCORE_COLUMNS)


def _consistency_table(
    records: Sequence[Record], symmetries: Sequence[Sequence[Record]]
) -> pd.DataFrame:
    """Build `consistency.csv`, with symmetry where it was measured."""
    table = pd.DataFrame(_keys(each) | each["consistency"] for each in records)
    symmetry = _whole(pd.DataFrame(chain(*symmetries), columns=SYMMETRY), ["symmetry_pairs"])
    broken = pd.Series(map(_broken_triangles, records), dtype="Int64")
    table = table.merge(symmetry, "left", KEYS).assign(broken_triangles=broken)
    return table.reindex(columns=CONSISTENCY_COLUMNS)


def _corpus_table(corpora: Sequence[Record], baselines: Sequence[Record]) -> pd.DataFrame:
    """Build `corpora.csv`, with a row of counts for each dataset."""
    learned_from = {
        each["dataset"]: each["learned_from"] or OTHER_SCORED_NOTES for each in baselines
    }
    rows = []
    for summary in corpora:
        source = as_text(learned_from.get(summary["dataset"], ""))
        rows.append(_corpus_row(summary) | {"distance_from": source})
    return pd.DataFrame(rows, columns=CORPUS_COLUMNS)


def _statistics_table(
    settings: Config, corpora: Sequence[Record], rules: Mapping[str, Sequence[Record]]
) -> pd.DataFrame:
    """Build `statistics.csv`, with each corpus's counts beside the published ones."""
    rows = []
    for summary in corpora:
        name = summary["dataset"]
        counts = statistics(settings.datasets[name], summary, rules[name])
        rows += [{"dataset": name} | row for row in counts]
    return _whole(pd.DataFrame(rows), ["published"])


def _distance_rows(scores: Sequence[Record]) -> Iterator[Record]:
    """Yield each result's scores in each bin of distances."""
    for each in scores:
        yield from (_keys(each) | row for row in each["distance"])


def _seed_rows(classifiers: Sequence[Record]) -> Iterator[Record]:
    """Yield a row for each seed of each classifier."""
    for each in classifiers:
        yield from (each | seed for seed in each["seeds"])


def _rule_rows(rules: Mapping[str, Sequence[Record]]) -> Iterator[Record]:
    """Yield a row for each dataset and each rule for candidate pairs."""
    for dataset, rows in rules.items():
        yield from ({"dataset": dataset} | row for row in rows)


def _keys(record: Record) -> Record:
    """Return a record's dataset, pair set, system and variant."""
    return {key: record[key] for key in KEYS}


def _spread(record: Record) -> Record:
    """Return the lowest and the highest F1 over the seeds of enforcement, if it had several."""
    return {name: record.get("spread", {}).get(name, math.nan) for name in SPREAD}


def _broken_triangles(record: Record) -> int | None:
    """Return the number of a result's triangles that are not transitive."""
    figures = record["consistency"]
    if "triangles" not in figures:
        return None
    count: int = round(figures["triangles"] * (1 - (figures["transitivity"] or 0)))
    return count


def _enforcement_rows(scores: Sequence[Record]) -> Iterator[Record]:
    """Yield each enforced variant's scores before and after, as in Kougia's Tables 2 and 3."""
    by_keys = {tuple(_keys(each).values()): each for each in scores}
    for (dataset, pairs, system, variant), after in by_keys.items():
        if variant not in ENFORCED:
            continue
        before = by_keys[dataset, pairs, system, ENFORCED[variant].basis]
        compared = _compared(before, "before") | _compared(after, "after")
        yield _keys(after) | compared | _spread(after) | after["effect"]


def _compared(record: Record, when: str) -> Record:
    """Return a result's scores and consistency, with `_before` or `_after` added to each name."""
    figures = {"broken_triangles": _broken_triangles(record)}
    figures |= record["scores"] | record["consistency"]
    return {f"{name}_{when}": figures.get(name) for name in COMPARED}


def composition(scheme: Scheme) -> pd.DataFrame:
    """Return what i can be to k, if it is the row to j and j is the column to k.

    This is Table 4 of Kougia et al.
    """
    names = {relation: spell(relation, scheme) for relation in SCHEME_RELATIONS[scheme]}
    rows = []
    for first in names:
        row = {"relation": names[first]}
        for second in names:
            row[names[second]] = " ".join(names[third] for third in compose(first, second, scheme))
        rows.append(row)
    return pd.DataFrame(rows)


def _corpus_row(summary: Record) -> Record:
    """Flatten a corpus's summary into one row of counts and texts."""
    lost, links = count_links(summary["link_types"], summary["dropped"])
    return {
        **summary,
        **{label.value: summary["labels"][spell(label, summary["scheme"])] for label in Label},
        "links": links,
        "dropped_links": lost,
        "dropped": listed(summary["dropped"]),
        "noticed": listed(summary["noticed"]),
        "other_losses": ". ".join(summary.get("other_losses", {}).values()),
    }


def listed(counts: Mapping[str, int]) -> str:
    """Write counts by their reason on one line, or "nothing" if there are none."""
    return "; ".join(f"{reason}: {count}" for reason, count in counts.items()) or "nothing"
