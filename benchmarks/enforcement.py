"""Time enforcement on invented notes of i2b2's size, beside the paper's programme in HiGHS."""

import argparse
import random
import resource
import time
from collections.abc import Mapping
from itertools import islice

from invented import answer, as_the_paper_scores, invent_note
from paper_ilp import solve_in_full

from tempre.config import Method, Solving
from tempre.enforce.documents import Enforced, enforce_documents
from tempre.enforce.graph import Pairs
from tempre.evaluation.consistency import consistency

HIT, FALSE_ALARM = 0.6, 0.25


def invent(count: int, mentions: int, pairs: int | None) -> dict[str, Pairs]:
    rng = random.Random(0)
    return {
        f"note-{number}": answer(rng, invent_note(rng, mentions, pairs), HIT, FALSE_ALARM)
        for number in range(count)
    }


def by_answers(notes: Mapping[str, Pairs]) -> dict[str, Pairs]:
    return {name: as_the_paper_scores(pairs) for name, pairs in notes.items()}


def first(count: int, notes: Mapping[str, Pairs]) -> dict[str, Pairs]:
    return dict(islice(notes.items(), count))


def timed(title: str, notes: Mapping[str, Pairs], method: Method, solving: Solving) -> Enforced:
    began = time.perf_counter()
    enforced = enforce_documents(notes, method, solving, seed=0)
    seconds, solves = time.perf_counter() - began, enforced.solves
    checked = consistency(enforced.pairs.assign(relations=enforced.pairs["relation"].str.split()))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(
        f"| {title} | {method} | {len(notes)} | {seconds:.1f} | {solves['seconds'].max():.1f} "
        f"| {(solves['status'] == 'optimal').sum()} | {solves['gap'].max():.1%} "
        f"| {checked['transitivity']:.0%} | {checked['timelines']:.0%} | {peak:.2f} |",
        flush=True,
    )
    return enforced


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=120)
    parser.add_argument("--few", type=int, default=3, help="notes for HiGHS and for probabilities")
    parser.add_argument("--highs-limit", type=float, default=120, help="seconds a note")
    parser.add_argument("--solver", default="cp-sat")
    options = parser.parse_args()
    solving = Solving(solver=options.solver)
    weighted, dense = invent(options.notes, 100, 500), invent(1, 60, None)
    notes = by_answers(weighted)
    enforce_documents(first(1, notes), "ilp", solving, seed=0)  # Loads the solver.

    print("| notes | method | count | s | slowest s | proven | gap | c_T | timelines | peak GiB |")
    tenth = timed("i2b2 size", first(max(1, options.notes // 10), notes), "ilp", solving).solves
    whole = timed("i2b2 size", notes, "ilp", solving).solves
    timed("i2b2 size", notes, "timeline", solving)
    methods: list[Method] = ["ilp", "timeline"]
    for method in methods:
        timed("i2b2 size, probabilities", first(options.few, weighted), method, solving)
    for method in methods:
        timed("fully linked", by_answers(dense), method, solving)
        timed("fully linked, probabilities", dense, method, solving)
    growth = whole["seconds"].sum() / tenth["seconds"].sum()
    print(f"\n{len(whole) / len(tenth):.0f}× the notes took {growth:.1f}× the time\n")

    print("| note | our objective | s | HiGHS's | its bound | proven | s | speed-up |")
    for ours in whole.head(options.few).to_dict("records"):
        began = time.perf_counter()
        theirs = solve_in_full(notes[ours["document"]], options.highs_limit)
        seconds = time.perf_counter() - began
        print(
            f"| {ours['document']} | {ours['objective']:.1f} | {ours['seconds']:.2f} "
            f"| {theirs.objective:.1f} | {theirs.bound:.1f} | {'yes' if theirs.proven else 'no'} "
            f"| {seconds:.0f} | {seconds / ours['seconds']:.0f}× |",
            flush=True,
        )


if __name__ == "__main__":
    main()
