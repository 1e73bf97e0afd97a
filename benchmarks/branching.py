"""Compare our branch and bound with HiGHS's integer solver in its place.

    python benchmarks/branching.py /data/MACCROBAT2020

The integer solver starts from the rows of the relaxation, and gets those that its solutions
violate. The pairs are MACCROBAT's, with random probabilities, and the seconds are CPU time.
"""

import argparse
import random
import time
from collections.abc import Callable
from pathlib import Path
from unittest.mock import patch

import highspy
import numpy as np
from enforcement import maccrobat_truth
from invented import answer

from tempre.config.enforce import Solving
from tempre.enforce.branch_and_bound import branch
from tempre.enforce.documents import enforce_documents
from tempre.enforce.graph import Labelling
from tempre.enforce.ilp import Losses
from tempre.enforce.relaxation import Relaxation
from tempre.enforce.solvers.interface import Stop, round_up

Status = highspy.HighsModelStatus


def solve_in_integers(
    relaxation: Relaxation, losses: Losses, cost: float, offer: Callable[[Labelling], float]
) -> tuple[Stop, float]:
    """Close the gap with HiGHS's integer solver, in place of `branch`."""
    relaxed = relaxation.solve(enough=cost)
    bound, linear = relaxed.least_cost, relaxation._linear
    if relaxed.stop != "optimal":
        return relaxed.stop, bound
    highs, size = linear._highs, len(linear.shares)
    highs.changeColsIntegrality(size, np.arange(size), np.ones(size, dtype=np.uint8))
    highs.setOptionValue("mip_rel_gap", 0.0)
    highs.setOptionValue("presolve", "on")
    highs.setOptionValue("simplex_iteration_limit", 2**30)
    until = time.process_time() + relaxation._work
    while bound < cost:
        if (left := until - time.process_time()) <= 0:
            return "work_limit", bound
        highs.setOptionValue("time_limit", left)
        highs.setOptionValue("objective_bound", (cost - 0.5) / linear._scale)
        highs.run()
        if highs.getModelStatus() in (Status.kInfeasible, Status.kObjectiveBound):
            break
        bound = max(bound, round_up(max(0, highs.getInfo().mip_dual_bound) * linear._scale))
        if highs.getSolution().value_valid:
            linear.shares = np.round(highs.getSolution().col_value)
            cost = offer(relaxation._read(linear, "optimal").rounded())
            is_violated = relaxation._add_violated_rows(linear, size)
            if not is_violated and highs.getModelStatus() == Status.kOptimal:
                break
    return "optimal", cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("maccrobat", type=Path, help="a copy of the corpus")
    parser.add_argument("--notes", type=int, default=20, help="of the dev split")
    parser.add_argument("--time-limit", type=float, default=10)
    options = parser.parse_args()
    truth, rng = maccrobat_truth(options.maccrobat, "dev", options.notes), random.Random(0)
    notes = {name: answer(rng, own, 0.5, 0.5) for name, own in truth.items()}
    solving = Solving(time_limit=options.time_limit)
    print("| search | s | proven optimal | mean gap | objective |")
    for name, method in ("ours", branch), ("HiGHS", solve_in_integers):
        began = time.process_time()
        with patch("tempre.enforce.branch_and_bound.branch", method):
            solves = enforce_documents(notes, "timeline", solving, seed=0).solves
        print(
            f"| {name} | {time.process_time() - began:.1f} "
            f"| {(solves['status'] == 'optimal').sum()} of {len(solves)} "
            f"| {solves['gap'].mean():.2%} | {solves['objective'].sum():.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
