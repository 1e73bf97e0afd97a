"""The report's CSV files. `docs/outputs.md` describes their columns."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from tempre.backends.backend_interface import TOO_LONG
from tempre.config import Config, Dataset
from tempre.core.relations import SCHEME_RELATIONS, Label, Relation, Scheme, compose, spell
from tempre.core.tables import as_text
from tempre.core.variants import ENFORCED
from tempre.corpora.common.document_drafts import UNKNOWN_TYPE
from tempre.corpora.common.loss_warnings import count_links
from tempre.evaluation.analysis import SAID
from tempre.evaluation.distance_baseline import SCORED_NOTES
from tempre.evaluation.enforcement_effect import CHANGES
from tempre.pairs.published_counts import statistics
from tempre.report.prompt_spread import spread
from tempre.report.row_selection import KEYS
from tempre.zeroshot.yes_no_answers import Answer

Record = dict[str, Any]

TYPED_LABELS = ("table", "uima")
LISTING_COUNTS = ["asked_again", "left_out"]
ANSWER_COLUMNS = [
    *["dataset", "system", *(answer.value for answer in Answer)],
    *["replies", "cut_off", TOO_LONG, "refused", "empty", *LISTING_COUNTS],
]
PROVENANCE_TEXT = [
    *["dataset", "system", "backend", "model", "revision", "host", "served_as", "dtype"],
    *["prompt_digest", "corpus_digest", "packages", "hardware", "began"],
]
WEIGHTS_TEXT = ["adapter", "quantization"]
TOKENS = ["prompt_tokens", "cached_tokens", "reply_tokens"]
PROVENANCE_COUNTS = [*TOKENS, "samples", "thinking_budget", "thinking_tokens", "batched"]
PROVENANCE_COLUMNS = [
    *PROVENANCE_TEXT,
    *["seed", "temperature", "seconds", "replies", *TOKENS, "cost"],
    *[*WEIGHTS_TEXT, "samples", "thinking_budget", "thinking_tokens", "thinking_per_pair"],
    *["cached_share", "batched", "tokens_per_pair", "computed_per_pair"],
]
PAPER = ["precision", "recall", "f1", "macro_f1", "strict_f1"]
OFFICIAL = [
    f"{measure}_{name}"
    for measure in ("awareness", "five_awareness", "contains")
    for name in ("precision", "recall", "f1")
]
SCORE_COLUMNS = [*KEYS, *PAPER, "f1_min", "f1_max", *(f"five_{name}" for name in PAPER), *OFFICIAL]
INTERVALS = [f"{name}_{end}" for name in PAPER[2:] for end in ("low", "high")]
TEST = ["difference", "p", "p_holm"]
ANALYSES = {
    "intervals": [*KEYS, *INTERVALS, "labels_per_pair"],
    "comparisons": [*KEYS, "other", "other_variant", "family", *TEST],
    "confusion": [*KEYS, "gold", *map(str, SAID)],
    "kinds": [*KEYS, "kind", "count", *PAPER[2:]],
}
SYMMETRY = [*KEYS, "symmetry", "symmetry_pairs"]
CANDIDATE_COLUMNS = [
    *["dataset", "pairs", "rule", "found", "added", "gold", "gold_share", "ceiling", "remark"]
]
IMPORT_COLUMNS = ["dataset", "system", "pairs", "predicted", "outside", "unmatched"]
COMPARED = ["precision", "recall", "f1", "uniqueness", "transitivity", "timelines"]
SPREAD = ["f1_min", "f1_max"]
ENFORCEMENT_COLUMNS = [
    *KEYS,
    *(f"{name}_{when}" for name in COMPARED for when in ("before", "after")),
    *SPREAD,
    *CHANGES,
    *["solver", "documents", "unproven", "gap"],
    *["broken_triangles_before", "broken_triangles_after", "seconds"],
]
CLASSIFIER_COLUMNS = [
    *["dataset", "system", "model", "revision", "encoding", "seed", "chunk_size", "rate", "decay"],
    *["class_weights", "epochs", "dev_f1", "train_examples", "outputs"],
    *["train_seconds", "predict_seconds", "hardware", "dtype", "packages"],
]


def gather(
    settings: Config,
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
    rules = {each["dataset"]: each["rules"] for each in reach}
    found = {
        name: pd.DataFrame(
            [part | row for part in chain(*analyses) for row in part[name]], None, columns
        )
        for name, columns in ANALYSES.items()
    }
    rows = [_keys(each) | each["scores"] | _spread(each) for each in scores]
    scored = pd.DataFrame(rows, columns=SCORE_COLUMNS).merge(found.pop("intervals"), "left", KEYS)
    systems = list(zip(scored["dataset"], scored["system"], strict=True))
    scored["floor"] = [system in settings.baselines_of(dataset) for dataset, system in systems]
    scored["trained"] = [system in settings.classifiers_of(dataset) for dataset, system in systems]
    consistent = pd.DataFrame(_keys(each) | each["consistency"] for each in [*scores, *gold])
    broken = pd.Series(map(_broken_triangles, [*scores, *gold]), dtype="Int64")
    learned_from = {each["dataset"]: each["learned_from"] or SCORED_NOTES for each in baselines}
    symmetric = pd.DataFrame(chain(*symmetries), columns=SYMMETRY).astype({SYMMETRY[-1]: "Int64"})
    provenance = [*provenance, *(e | e["provenance"] for e in imports if e.get("provenance"))]
    answers = [*answers, *(e | e["answers"] for e in imports if e.get("answers"))]
    thinking = {
        (each["dataset"], each["system"]): each.get("thinking_per_pair") for each in provenance
    }
    scored["thinking_per_pair"] = pd.Series(map(thinking.get, systems), dtype=float)
    return {
        **found,
        "scores": scored,
        "spread": spread(scored, settings),
        "consistency": consistent.merge(symmetric, "left", KEYS).assign(broken_triangles=broken),
        "enforcement": pd.DataFrame(_enforcement_rows(scores), columns=ENFORCEMENT_COLUMNS),
        "distance": pd.DataFrame(_keys(each) | bin for each in scores for bin in each["distance"]),
        "answers": pd.DataFrame(answers, columns=ANSWER_COLUMNS).astype(
            dict.fromkeys(LISTING_COUNTS, "Int64")
        ),
        "provenance": text_table(provenance, PROVENANCE_COLUMNS).astype(
            dict.fromkeys(PROVENANCE_COUNTS, "Int64")
        ),
        "corpora": pd.DataFrame(
            _corpus_row(each, settings.datasets[each["dataset"]])
            | {"distance_from": as_text(learned_from.get(each["dataset"], ""))}
            for each in corpora
        ),
        "classifiers": text_table(
            [each | seed for each in classifiers for seed in each["seeds"]], CLASSIFIER_COLUMNS
        ),
        "statistics": pd.DataFrame(
            {"dataset": name} | row
            for summary in corpora
            for name in [summary["dataset"]]
            for row in statistics(settings.datasets[name], summary, rules[name])
        ).astype({"published": "Int64"}),
        "candidates": pd.DataFrame(
            [{"dataset": name} | row for name in rules for row in rules[name]],
            columns=CANDIDATE_COLUMNS,
        ),
        "imports": pd.DataFrame(
            [each | {"unmatched": listed(each["unmatched"])} for each in imports],
            columns=IMPORT_COLUMNS,
        ),
        "composition": composition("intervals"),
        "inverses": pd.DataFrame(
            {"relation": r.value, "inverse": r.inverse.value} for r in Relation
        ),
    }


def read_tables(paths: Iterable[Path | str]) -> dict[str, pd.DataFrame]:
    return {Path(path).stem: read_csv(path) for path in paths}


def read_csv(path: Path | str) -> pd.DataFrame:
    """A dataset may be called `2012` or `NA`, so names are read as text."""
    names = dict.fromkeys(
        [
            *PROVENANCE_TEXT,
            *WEIGHTS_TEXT,
            "other",
            "mentions_from",
            "distance_from",
            "other_losses",
        ],
        "str",
    )
    return pd.read_csv(path, dtype=names, keep_default_na=False, na_values=[""])


def text_table(records: Sequence[Record], columns: Sequence[str]) -> pd.DataFrame:
    """A model's id, or the name that a server gives, must not run as a spreadsheet's formula."""
    rows = [{k: as_text(v) if isinstance(v, str) else v for k, v in r.items()} for r in records]
    return pd.DataFrame(rows, columns=list(columns))


def _keys(record: Record) -> Record:
    return {key: record[key] for key in KEYS}


def _spread(record: Record) -> Record:
    return {name: record.get("spread", {}).get(name, math.nan) for name in SPREAD}


def _broken_triangles(record: Record) -> int | None:
    figures = record["consistency"]
    if "triangles" not in figures:
        return None
    count: int = round(figures["triangles"] * (1 - (figures["transitivity"] or 0)))
    return count


def _enforcement_rows(scores: Sequence[Record]) -> Iterator[Record]:
    """Kougia's Tables 2 and 3. A figure that a stored record lacks stays empty."""
    figures = {
        tuple(_keys(each).values()): {"broken_triangles": _broken_triangles(each)}
        | each["scores"]
        | each["consistency"]
        for each in scores
    }
    for each in scores:
        if variant := ENFORCED.get(each["variant"]):
            *system, _ = _keys(each).values()
            states = {"before": variant.basis, "after": variant.name}
            compared = {
                f"{name}_{when}": figures[*system, state].get(name)
                for name in [*COMPARED, "broken_triangles"]
                for when, state in states.items()
            }
            yield _keys(each) | compared | _spread(each) | each["effect"]


def composition(scheme: Scheme) -> pd.DataFrame:
    """Kougia's Table 4: what i can be to k, if it is the row to j and j is the column to k."""
    names = {relation: spell(relation, scheme) for relation in SCHEME_RELATIONS[scheme]}
    return pd.DataFrame(
        {"relation": row}
        | {
            column: " ".join(names[third] for third in compose(first, second, scheme))
            for second, column in names.items()
        }
        for first, row in names.items()
    )


def _corpus_row(summary: Record, dataset: Dataset) -> Record:
    counts = {key: value for key, value in summary.items() if not isinstance(value, dict)}
    later = {key: counts.pop(key) for key in ("vague_pairs", "contains_links")}
    dropped, noticed = listed(_shareable(summary["dropped"], dataset)), listed(summary["noticed"])
    scheme = counts.pop("scheme", "intervals")
    labels = {label.value: summary["labels"][spell(label, scheme)] for label in Label}
    lost, links = count_links(summary["link_types"], summary["dropped"])
    later |= {"noticed": noticed, "scheme": scheme, "links": links, "dropped_links": lost}
    later["other_losses"] = ". ".join(summary.get("other_losses", {}).values())
    return {**counts, **labels, "dropped": dropped, **later}


def _shareable(dropped: Mapping[str, int], dataset: Dataset) -> Mapping[str, int]:
    """Where labels are typed by hand, an unknown one may be a patient's name."""
    if dataset.is_public or dataset.format not in TYPED_LABELS:
        return dropped
    counts = Counter[str]()
    for reason, count in dropped.items():
        counts["link of an unknown type" if reason.startswith(UNKNOWN_TYPE) else reason] += count
    return counts


def listed(counts: Mapping[str, int]) -> str:
    return "; ".join(f"{reason}: {count}" for reason, count in counts.items()) or "nothing"
