"""Time enforcement on predictions, on MACCROBAT's gold labels with noise, or on invented notes.

    python benchmarks/enforcement.py --predictions results/DATASET/predictions/SYSTEM/raw.parquet
    python benchmarks/enforcement.py --maccrobat /data/MACCROBAT2020 --time-limit 10
    python benchmarks/enforcement.py --notes 5 --few 2

Seconds are CPU time of one process, and vary by up to a third between runs. Gold with noise
imitates a classifier whose errors about one mention go together. Guesses answer each question at
random.

An invented note of i2b2's size has 100 mentions and 500 pairs, and two of its mentions are linked
to all others. A pair's true relation is predicted 60% of the time, and each false one 25%. These
notes are also given to the paper's own formulation.
"""

import argparse
import random
import resource
import time
from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import TypeVar

from invented import Pair, answer, as_the_paper_scores, classify, invent_note
from paper_ilp import solve_in_full

from tempre.config import Dataset, Enforcement
from tempre.config.enforce import Solving
from tempre.core.relations import READINGS, Relation
from tempre.core.tables import PAIR, PROBABILITIES, read_table
from tempre.core.variants import Method
from tempre.corpora import read_corpus
from tempre.enforce.documents import enforce_documents
from tempre.enforce.graph import Pairs, score_answers
from tempre.enforce.systems import by_document
from tempre.evaluation.consistency import consistency
from tempre.interchange.link_scores import spread_scores
from tempre.pairs.tables import gold_table

HIT, FALSE_ALARM = 0.6, 0.25
METHODS: list[Method] = ["ilp", "timeline"]

Notes = Mapping[str, Pairs]
T = TypeVar("T")


def invent(count: int, mentions: int, pairs: int | None) -> Notes:
    rng = random.Random(0)
    return {
        f"note-{number}": answer(rng, invent_note(rng, mentions, pairs), HIT, FALSE_ALARM)
        for number in range(count)
    }


def by_answers(notes: Notes) -> Notes:
    return {name: as_the_paper_scores(pairs) for name, pairs in notes.items()}


def first(count: int | None, notes: Mapping[str, T]) -> dict[str, T]:
    return dict(islice(notes.items(), count))


def invented_cases(count: int) -> dict[str, Notes]:
    sparse, dense = invent(count, 100, 500), invent(1, 60, None)
    return {
        "i2b2's size, answers": by_answers(sparse),
        "i2b2's size, probabilities": sparse,
        "fully linked, answers": by_answers(dense),
        "fully linked, probabilities": dense,
    }


def maccrobat_truth(path: Path, split: str, count: int | None) -> dict[str, dict[Pair, Relation]]:
    dataset = Dataset(format="maccrobat", path=str(path), split=split, max_documents=count)
    gold = gold_table(read_corpus(dataset, path).documents)
    truth: dict[str, dict[Pair, Relation]] = {name: {} for name in gold["document"]}
    for document, source, target, (label,) in gold[[*PAIR, "labels"]].to_numpy():
        relation = Relation.SIMULTANEOUS if label == "overlap" else Relation(label)
        truth[document][source, target] = relation
    return truth


def maccrobat_cases(path: Path, split: str, count: int | None) -> dict[str, Notes]:
    truth, rng = maccrobat_truth(path, split, count), random.Random(0)
    classified = {name: classify(rng, own) for name, own in truth.items()}
    guessed = {name: answer(rng, own, 0.5, 0.5) for name, own in truth.items()}
    all_yes = score_answers(Relation, Enforcement())
    return {
        "gold with noise, probabilities": classified,
        "gold with noise, answers": by_answers(classified),
        "all-yes": {name: dict.fromkeys(own, all_yes) for name, own in truth.items()},
        "guesses, answers": by_answers(guessed),
    }


def predicted_cases(path: Path, count: int | None) -> dict[str, Notes]:
    table = read_table(path)
    answers = [score_answers(map(READINGS.get, said), Enforcement()) for said in table["relations"]]
    cases: dict[str, Notes] = {"answers": first(count, by_document(table, answers))}
    probabilities = table.reindex(columns=list(PROBABILITIES.values())).astype(float).fillna(0)
    if probabilities.any(axis=None):
        scores = [
            spread_scores(dict(zip(Relation, row, strict=True))) for row in probabilities.to_numpy()
        ]
        cases["probabilities"] = first(count, by_document(table, scores))
    return cases


def time_case(title: str, notes: Notes, method: Method, solving: Solving) -> None:
    began = time.process_time()
    enforced = enforce_documents(notes, method, solving, seed=0)
    seconds, solves = time.process_time() - began, enforced.solves
    checked = consistency(enforced.pairs.assign(relations=enforced.pairs["relation"].str.split()))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    statuses = ", ".join(f"{n} {status}" for status, n in solves["status"].value_counts().items())
    print(
        f"| {title} | {method} | {len(notes)} | {seconds:.1f} | {statuses} "
        f"| {solves['gap'].max():.2%} | {checked['transitivity']:.0%} "
        f"| {checked['timelines']:.0%} | {peak:.2f} |",
        flush=True,
    )


def compare_with_the_paper(notes: Notes, solving: Solving, limit: float) -> None:
    print("\n| note | our objective | s | the paper's | its bound | proven | s | speed-up |")
    for name, pairs in notes.items():
        began = time.process_time()
        objective = enforce_documents({name: pairs}, "ilp", solving, seed=0).solves["objective"][0]
        ours = time.process_time() - began
        theirs = solve_in_full(pairs, limit)
        seconds = time.process_time() - began - ours
        print(
            f"| {name} | {objective:.1f} | {ours:.2f} "
            f"| {theirs.objective:.1f} | {theirs.bound:.1f} | {'yes' if theirs.proven else 'no'} "
            f"| {seconds:.0f} | {seconds / ours:.0f}× |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--maccrobat", type=Path, help="a copy of the corpus")
    source.add_argument("--predictions", type=Path, help="a run's raw.parquet, of intervals")
    parser.add_argument("--split", default="dev", help="of MACCROBAT")
    parser.add_argument("--notes", type=int, help="default: all, or 10 invented ones")
    parser.add_argument("--few", type=int, default=3, help="notes for the paper's ILP")
    parser.add_argument("--highs-limit", type=float, default=30, help="seconds for each of those")
    parser.add_argument("--solver", default="cp-sat")
    parser.add_argument("--time-limit", type=float, default=60)
    options = parser.parse_args()
    solving = Solving(solver=options.solver, time_limit=options.time_limit)
    if options.maccrobat:
        cases = maccrobat_cases(options.maccrobat, options.split, options.notes)
    elif options.predictions:
        cases = predicted_cases(options.predictions, options.notes)
    else:
        cases = invented_cases(options.notes or 10)

    print("| scores | method | notes | s | status | largest gap | c_T | timelines | peak GiB |")
    for title, notes in cases.items():
        for method in METHODS:
            time_case(title, notes, method, solving)
    if not (options.maccrobat or options.predictions):
        few = by_answers(invent(options.few, 100, 500))
        compare_with_the_paper(few, solving, options.highs_limit)


if __name__ == "__main__":
    main()
