"""Scoring all results of a run in one job, which reads each dataset's gold pairs only once."""

import gc
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed

from tempre.core.tables import in_set, read_relations, read_table, scheme_of, within, write_table
from tempre.core.variants import DERIVED, ENFORCED
from tempre.enforce.debias import debias
from tempre.evaluation import Scorer
from tempre.evaluation.fixed_baselines import fall_back
from tempre.pipeline.result_files import Result
from tempre.util.digests import digest, digest_file
from tempre.util.files import read_json, write_json

BYTES_FOR_A_PROCESS = 2**20
"""Of predictions. Fewer are scored sooner than another process starts."""


def score_results(results: Sequence[Result], known: Path, code: str, threads: int) -> None:
    """`known` keeps scores by a digest of their tables and `code`, so only new ones take time."""
    known.mkdir(parents=True, exist_ok=True)
    derived = {each.predictions: each for each in results if each.variant in DERIVED}
    for each in derived.values():
        with _naming(each):
            write_table(_derive(each), each.predictions)

    digest_of = cache(lambda path: digest_file(Path(path)))
    files = {}
    for each in results:
        tables = [each.gold, each.asked, *each.tables.values()]
        files[each] = known / f"{digest([code, each.pairs, *map(digest_of, tables)])}.json"
    unknown = {file: each for each, file in files.items() if not file.exists()}
    size = sum(Path(each.predictions).stat().st_size for each in unknown.values())
    processes = min(threads, 1 + size // BYTES_FOR_A_PROCESS)
    Parallel(processes)(delayed(_score)(each, file) for file, each in unknown.items())
    for each, file in files.items():
        write_json(each._asdict() | read_json(file), each.scores)


def _derive(result: Result) -> pd.DataFrame:
    raw, asked = read_table(result.raw), _asked(result.asked)
    if result.variant == "fallback":
        return fall_back(asked, raw)
    return debias(within(raw, _pairs(result.asked, result.pairs)), scheme_of(asked))


def _score(result: Result, file: Path) -> None:
    gc.set_threshold(200_000)  # Scoring makes millions of tuples, and no cycles among them.
    with _naming(result):
        write_json(_evaluate(result), file)


def _evaluate(result: Result) -> Mapping[str, object]:
    scorer, pairs = _scorer(result.gold), _pairs(result.asked, result.pairs)
    paths = result.tables
    predictions = read_relations(paths["predictions"])
    if result.variant not in ENFORCED:
        return scorer.evaluate(predictions, pairs)
    before = read_relations(paths["before"])
    labellings, solves = read_table(paths["labellings"]), read_table(paths["solves"])
    return scorer.evaluate_enforced(pairs, before, predictions, labellings, solves)


@contextmanager
def _naming(result: Result) -> Iterator[None]:
    """The job's name does not tell which of its results has the fault."""
    try:
        yield
    except Exception as error:
        error.add_note(f"This happened while scoring {result.predictions}")
        raise


@lru_cache(maxsize=1)
def _scorer(gold: str) -> Scorer:
    return Scorer(read_table(gold))


@lru_cache(maxsize=1)
def _asked(path: str) -> pd.DataFrame:
    return read_table(path)


@lru_cache(maxsize=1)
def _pairs(asked: str, name: str) -> pd.DataFrame:
    return in_set(_asked(asked), name)
