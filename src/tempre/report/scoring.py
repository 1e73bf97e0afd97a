"""Scoring all results of a folder, and only those whose tables or scoring code have changed."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

import pandas as pd

from tempre.config import BASELINES, Config
from tempre.core.tables import (
    JOINED,
    PAIR,
    in_set,
    prediction_table,
    read_relations,
    read_table,
    scheme_of,
    within,
    write_table,
)
from tempre.core.variants import BOTH_DIRECTIONS, DERIVED, ENFORCED
from tempre.corpora import jsonl
from tempre.enforce.debias import debias
from tempre.evaluation import Scorer
from tempre.evaluation.analysis import Analysis
from tempre.evaluation.baselines import fall_back
from tempre.pipeline import paths
from tempre.pipeline.code_digests import digest_code
from tempre.report.contents import Result
from tempre.util.digests import digest, digest_file
from tempre.util.files import read_json, write_json
from tempre.util.garbage import collect_rarely
from tempre.util.parallel import in_processes

Record = dict[str, Any]

BYTES_FOR_A_PROCESS = 2**20
"""Fewer bytes of predictions are scored sooner than another process starts."""


def score_results(root: Path, results: Sequence[Result], threads: int) -> list[Record]:
    """Return each result's scores, which are also stored with a digest of what they came from."""
    place = partial(paths.under, root)
    derived = {each.predictions: each for each in results if each.variant in DERIVED}
    for file, each in derived.items():
        with _naming(each):
            write_table(_derive(root, each), place(file))

    code, digest_of = digest_code(Path(__file__)), cache(lambda file: digest_file(place(file)))
    keys = {each: digest([code, each, *map(digest_of, each.tables.values())]) for each in results}
    unknown = [each for each in results if _stored(root, each).get("key") != keys[each]]
    size = sum(place(each.predictions).stat().st_size for each in unknown)
    processes = min(threads, 1 + size // BYTES_FOR_A_PROCESS)
    calls = [
        (root, each, keys[each], digest_of(each.tables["gold"]), digest_of(each.tables["asked"]))
        for each in unknown
    ]
    in_processes(_score, calls, processes)
    return [_stored(root, each) for each in results]


def analyse(root: Path, name: str, config: Config, results: Sequence[Result]) -> list[Record]:
    """Return the intervals, the tests and the kinds of error on each of a dataset's pair sets."""
    dataset = config.datasets[name]
    gold, asked, documents = (
        paths.under(root, paths.fill(pattern, dataset=name))
        for pattern in (paths.GOLD_TABLE, paths.ASKED_TABLE, paths.DOCUMENTS)
    )
    analysis, parts = Analysis(read_table(gold), jsonl.load(documents), dataset.language), []
    for pairs in dataset.pairs:
        tables = (
            (each.system, each.variant, read_relations(paths.under(root, each.predictions)))
            for each in results
            if (each.dataset, each.pairs) == (name, pairs)
        )
        of_set = in_set(read_table(asked), pairs)
        found = analysis.of(of_set, tables, BASELINES, config.report.planned)
        parts.append({"dataset": name, "pairs": pairs} | found)
    return parts


def _stored(root: Path, result: Result) -> Record:
    """Return a result's stored scores, or nothing if they are missing or damaged."""
    with suppress(FileNotFoundError, ValueError):
        return dict(read_json(paths.under(root, result.path(paths.SCORES))))
    return {}


def _derive(root: Path, result: Result) -> pd.DataFrame:
    """Compute a variant that needs no solver from a system's own answers."""
    raw = read_table(paths.under(root, result.path(paths.RAW_PREDICTIONS)))
    asked = read_table(paths.under(root, result.tables["asked"]))
    if result.variant == "fallback":
        return fall_back(asked, raw)
    if result.variant == BOTH_DIRECTIONS:  # A pair that an export lacks has no list.
        joined = [[*said] if said is not None else [] for said in raw[JOINED]]
        return prediction_table(raw[PAIR].assign(relations=pd.Series(joined, raw.index)))
    return debias(within(raw, in_set(asked, result.pairs)), scheme_of(asked))


def _score(root: Path, result: Result, key: str, gold_digest: str, asked_digest: str) -> None:
    """Score one result, and store the scores with the `key` of what they were made from."""
    collect_rarely()
    files = {name: paths.under(root, file) for name, file in result.tables.items()}
    with _naming(result):
        pairs = _pair_set(files["asked"], asked_digest, result.pairs)
        scores = _evaluate(_scorer(files["gold"], gold_digest), pairs, result, files)
    file = paths.under(root, result.path(paths.SCORES))
    file.parent.mkdir(parents=True, exist_ok=True)
    write_json({**result._asdict(), **scores, "key": key}, file)


def _evaluate(
    scorer: Scorer, pairs: pd.DataFrame, result: Result, files: Mapping[str, Path]
) -> Mapping[str, object]:
    """Score one variant's predictions, with the effect of enforcement if it is enforced."""
    predictions = read_relations(files["predictions"])
    if result.variant not in ENFORCED:
        return scorer.evaluate(predictions, pairs)
    before = read_relations(files["before"])
    labellings, solves = read_table(files["labellings"]), read_table(files["solves"])
    return scorer.evaluate_enforced(pairs, before, predictions, labellings, solves)


@contextmanager
def _naming(result: Result) -> Iterator[None]:
    """Add the result's file to any error, since the job's name does not tell which failed."""
    try:
        yield
    except Exception as error:
        error.add_note(f"This happened while scoring {result.predictions}")
        raise


@lru_cache(maxsize=1)
def _scorer(gold: Path, digest: str) -> Scorer:
    """Return a scorer for a gold table, from a cache.

    The digest keeps a process from using an earlier file of the same name.
    """
    return Scorer(read_table(gold))


@lru_cache(maxsize=1)
def _pair_set(asked: Path, digest: str, name: str) -> pd.DataFrame:
    """Return the asked pairs of one pair set, from a cache that the digest keys."""
    return in_set(read_table(asked), name)
