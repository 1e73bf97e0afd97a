"""The report's CSV files on CONTAINS extraction. `docs/outputs.md` describes their columns."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from statistics import fmean

import numpy as np
import pandas as pd

from tempre.config.report import Compared
from tempre.config.reserved_names import NEAREST_TIME, ORACLE
from tempre.evaluation.f1 import Array, closure_f1
from tempre.evaluation.uncertainty import compare, families, interval, planned_family
from tempre.report.tables.relations import NOTE_COUNTS, ORIGIN, TEST, Record, listed, text_table
from tempre.supervised.chosen_settings import GRID, WEIGHTS
from tempre.supervised.containment.representations import AMBIGUOUS, FAULTS

PUBLISHED = Path(__file__).with_name("dligach2022.csv")
"""The file with Table 2 of Dligach et al. (2022), on Clinical TempEval 2016's test set."""

KEYS = ["dataset", "system"]
SCORES = ["precision", "recall", "f1"]
ABOUT = ["model", "kind", "representation"]
COLUMNS = {
    "containment": [
        *[*KEYS, *SCORES, "f1_low", "f1_high", "f1_min", "f1_max", "seeds", *ABOUT],
        *[*GRID, "dev_f1", "reach", *ORIGIN, "paper_row"],
    ],
    "containment_distance": [*KEYS, "bin", "min_distance", "max_distance", "count", *SCORES],
    "containment_comparisons": [*KEYS, "other", "family", *TEST],
    "chunks": [*KEYS, "chunk_size", "chunks", "examples", "reach", *SCORES, AMBIGUOUS, "noticed"],
    "tuning": [*KEYS, "fold", *GRID, WEIGHTS, *SCORES],
    "training": [
        *[*KEYS, "seed", *SCORES, "links", "outputs", *FAULTS],
        *["train_examples", "silver_examples", "cut_targets", "train_seconds", "predict_seconds"],
        *["revision", "hardware", "dtype", "packages"],
    ],
}
WHOLE = dict.fromkeys(
    ["seeds", "chunk_size", "epochs", "beams", "paper_row", *NOTE_COUNTS], "Int64"
)


def gather(
    paper_rows: Mapping[str, int],
    nearest_times: Sequence[Record],
    links: Sequence[Record] = (),
    oracles: Sequence[Sequence[Record]] = (),
    chosen: Sequence[Record] = (),
    planned: Sequence[tuple[Compared, Compared]] = (),
) -> dict[str, pd.DataFrame]:
    """Build the CSV tables on CONTAINS systems from their stored scores, trials and oracles."""
    nearest_times = [each | {"system": NEAREST_TIME} for each in nearest_times if each["seeds"]]
    counts = _counts([*links, *nearest_times])
    scores = [_with_interval(each, counts) for each in links]
    baselines = [_with_interval(each, counts) for each in nearest_times]
    sizes = {(row["dataset"], row["system"], row["chunk_size"]): row for row in chain(*oracles)}
    systems = [_system_row(each, sizes) for each in scores]
    rows: dict[str, list[Record]] = {name: [] for name in COLUMNS}
    rows["containment"] = [
        *(row | {"paper_row": paper_rows.get(row["system"])} for row in systems),
        *(each | each["seeds"][0]["scores"] | {"seeds": None} for each in baselines),
        *_oracle_rows(systems, sizes),
    ]
    rows["chunks"] = [row | {"noticed": listed(row["noticed"])} for row in sizes.values()]
    for each in [*scores, *baselines]:
        rows["containment_distance"] += _distance_rows(each)
    for dataset, of_systems in counts.items():
        rows["containment_comparisons"] += _tests(dataset, of_systems, planned)
    for each in chosen:
        rows["tuning"] += [each | trial for trial in each["trials"]]
    for each in scores:
        rows["training"] += [each | seed | seed["scores"] for seed in each["seeds"]]
    tables = {name: text_table(rows[name], columns) for name, columns in COLUMNS.items()}
    tables["tuning"] = tables["tuning"].astype({"fold": "Int64"})
    ours = tables["containment"].astype(WHOLE)
    return tables | {"containment": ours.merge(published(), how="left", on="paper_row")}


def published() -> pd.DataFrame:
    """Read the scores that Dligach et al. (2022) published."""
    return pd.read_csv(PUBLISHED)


def _counts(records: Sequence[Record]) -> dict[str, dict[str, Array]]:
    """Return each document's counts by dataset and system, as a mean over the seeds."""
    names: dict[str, set[str]] = defaultdict(set)
    for each in records:
        names[each["dataset"]].update(*(seed["counts"] for seed in each["seeds"]))
    counts: dict[str, dict[str, Array]] = defaultdict(dict)
    for each in records:
        documents = sorted(names[each["dataset"]])
        seeds = []
        for seed in each["seeds"]:
            seeds.append([seed["counts"].get(name, [0] * 4) for name in documents])
        counts[each["dataset"]][each["system"]] = np.mean(seeds, axis=0)
    return counts


def _with_interval(record: Record, counts: Mapping[str, Mapping[str, Array]]) -> Record:
    """Add the 95% interval of F1 to a system's record."""
    low, high = interval(counts[record["dataset"]][record["system"]], closure_f1)
    return record | {"f1_low": low, "f1_high": high}


def _distance_rows(record: Record) -> Iterator[Record]:
    """Yield a system's scores in each bin of distances, as a mean over the seeds."""
    by_seed = [seed["distance"] for seed in record["seeds"]]
    for same_bin in zip(*by_seed, strict=True):
        yield record | same_bin[0] | _mean(same_bin)


def _tests(
    dataset: str, counts: Mapping[str, Array], planned: Sequence[tuple[Compared, Compared]]
) -> Iterator[Record]:
    """Yield the paired tests of one dataset's CONTAINS systems, each with its family."""
    names = [*counts]
    is_baseline = {place: name == NEAREST_TIME for place, name in enumerate(names)}
    named = planned_family([(name, "raw") for name in names], planned)
    for family, compared in (families(is_baseline) | {"planned": named}).items():
        tests = compare([*counts.values()], compared, closure_f1)
        for (one, other), test in zip(compared, tests, strict=True):
            keys = {"dataset": dataset, "system": names[one], "other": names[other]}
            yield keys | test | {"family": family}


def _system_row(record: Record, sizes: Mapping[tuple[str, str, int], Record]) -> Record:
    """Return a system's row, with the mean and the range of its scores over the seeds."""
    first, scores = record["seeds"][0], [seed["scores"] for seed in record["seeds"]]
    f1s = [each["f1"] for each in scores]
    spread = {"f1_min": min(f1s), "f1_max": max(f1s)} if len(f1s) > 1 else {}
    reach = sizes[record["dataset"], record["system"], first["chunk_size"]]["reach"]
    return {**record, **first, **_mean(scores), **spread, "seeds": len(f1s), "reach": reach}


def _oracle_rows(
    systems: Sequence[Record], sizes: Mapping[tuple[str, str, int], Record]
) -> Iterator[Record]:
    """Yield the oracle's row for each representation and chunk size that a system has.

    The size is in the word pieces of the first such system.
    """
    seen = set()
    for row in systems:
        name = f"{ORACLE}-{row['representation']}-{row['chunk_size']}"
        if (row["dataset"], name) not in seen:
            seen.add((row["dataset"], name))
            about = {"system": name, "model": row["model"], "representation": row["representation"]}
            yield sizes[row["dataset"], row["system"], row["chunk_size"]] | about


def _mean(rows: Sequence[Record]) -> Record:
    """Return the means of precision, recall and F1 over these rows."""
    return {name: fmean(row[name] for row in rows) for name in SCORES}
