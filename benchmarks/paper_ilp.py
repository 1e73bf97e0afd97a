"""The integer program of Kougia et al. written out in full, for HiGHS.

It proved neither of two invented notes in 30 seconds, so a speed-up over it is a lower bound.
"""

from collections import defaultdict
from dataclasses import dataclass
from itertools import product

import highspy

from tempre.core.relations import TRANSITIVE, Relation
from tempre.enforce.graph import Pairs


@dataclass(frozen=True)
class Solved:
    objective: float
    bound: float
    proven: bool


def solve_in_full(pairs: Pairs, time_limit: float) -> Solved:
    """Equations 3 to 6: both directions of each pair, and every way round each triangle."""
    highspy.Highs.resetGlobalScheduler(True)  # Or HiGHS refuses another number of threads.
    highs = highspy.Highs()
    for option, value in {"output_flag": False, "threads": 1, "mip_rel_gap": 0.0}.items():
        highs.setOptionValue(option, value)
    highs.setOptionValue("time_limit", float(time_limit))

    def row(low: float, high: float, plus: list[int], minus: list[int]) -> None:
        signs = [1.0] * len(plus) + [-1.0] * len(minus)
        highs.addRow(low, high, len(signs), plus + minus, signs)

    binary: dict[tuple[str, str, Relation], int] = {}
    neighbours: dict[str, set[str]] = defaultdict(set)
    for (source, target), scores in pairs.items():
        for i, j in ((source, target), (target, source)):
            neighbours[i].add(j)
            for r in Relation:
                binary[i, j, r] = highs.addBinary(scores[r] if i == source else 0).index
            row(1, 1, [binary[i, j, r] for r in Relation], [])
        for r in Relation:
            row(0, 0, [binary[source, target, r]], [binary[target, source, r.inverse]])

    for i, others in neighbours.items():
        for j in sorted(others):
            for k, r1, r2 in product(sorted(others & neighbours[j]), Relation, Relation):
                allowed = [binary[i, k, r3] for r3 in Relation if (r1, r2, r3) in TRANSITIVE]
                row(-highspy.kHighsInf, 1, [binary[i, j, r1], binary[j, k, r2]], allowed)

    highs.changeObjectiveSense(highspy.ObjSense.kMaximize)
    highs.run()
    info = highs.getInfo()
    proven = highs.getModelStatus() == highspy.HighsModelStatus.kOptimal
    return Solved(info.objective_function_value, info.mip_dual_bound, proven)
