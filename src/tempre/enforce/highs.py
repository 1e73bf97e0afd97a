"""A linear program in HiGHS that gains rows, and starts each run from its last solution."""

import math
import time

import highspy
import numpy as np
from numpy.typing import NDArray

from tempre.enforce.solvers.interface import Stop

Floats = NDArray[np.float64]
Numbers = NDArray[np.int64]
Marks = NDArray[np.bool_]

PIVOT_WORK = 1e-7
"""The seconds that one simplex iteration takes a slow machine, for each row."""
PIVOTS_TO_START = 20
"""A run takes as long as so many iterations before it makes any."""
PDLP_STEPS, PDLP_TOLERANCE = 100, 1e-4
STEP_WORK = 5e-8
"""The seconds that one step of the first-order solver takes, for each row and column."""


class LinearProgram:
    """The ILP's linear relaxation, in which each edge's columns add up to 1 at the least cost."""

    def __init__(self, costs: Floats) -> None:
        """`costs` has a line for each edge, whose first column costs nothing."""
        self.edges, width = costs.shape
        self.shares: Floats = np.tile(np.eye(width)[0], self.edges)
        """The solution of the last run that came to its end."""
        self.least_cost = 0.0
        """A proven lower bound for the open columns, which is infinite if they allow no solution.
        """
        self._closed = np.zeros(costs.size, dtype=bool)
        self._costs, self._scale = costs, costs.max() or 1
        self._entries: list[tuple[Numbers, Numbers]] = []
        self._row_duals: list[float] = []

        self._highs = highs = highspy.Highs()
        highs.setOptionValue("output_flag", False)
        highs.setOptionValue("presolve", "off")
        size, every, ones = costs.size, np.arange(costs.size), np.ones(self.edges)
        highs.addVars(size, np.zeros(size), np.full(size, highspy.kHighsInf))
        highs.changeColsCost(size, every, costs.ravel() / self._scale)
        highs.addRows(self.edges, ones, ones, size, every[::width], every, np.ones(size))

    def close(self, columns: list[int]) -> None:
        """Hold these columns at 0, and open all others."""
        closed = np.zeros_like(self._closed)
        closed[columns] = True
        changed = np.flatnonzero(closed != self._closed)
        most = np.where(closed[changed], 0, highspy.kHighsInf)
        self._highs.changeColsBounds(len(changed), changed, np.zeros(len(changed)), most)
        self._closed, self.least_cost = closed, 0.0

    def forbid(self, columns: Numbers, chosen: Marks) -> None:
        """Add a row for each line of `columns`, in which the chosen ones add up to at most 2."""
        count, rows = len(columns), np.nonzero(chosen)[0]
        self._entries.append((rows + self._highs.getNumRow() - self.edges, columns[chosen]))
        limits = np.full(count, -highspy.kHighsInf), np.full(count, 2.0)
        starts = np.searchsorted(rows, np.arange(count))
        self._highs.addRows(count, *limits, len(rows), starts, columns[chosen], np.ones(len(rows)))

    def solve(self, work: float, deadline: float) -> tuple[Stop, float]:
        """Run the simplex method, and return its status and the work used."""
        if work <= 0:
            return "work_limit", 0
        highs = self._highs
        pivot = PIVOT_WORK * highs.getNumRow()
        # HiGHS counts the iterations of each run, but the time of all runs together.
        highs.setOptionValue("simplex_iteration_limit", int(min(work / pivot, 2**30)))
        highs.setOptionValue("time_limit", highs.getRunTime() + max(0, deadline - time.monotonic()))
        highs.run()
        status, solution = highs.getModelStatus(), highs.getSolution()
        spent = pivot * (PIVOTS_TO_START + highs.getInfo().simplex_iteration_count)
        if status == highspy.HighsModelStatus.kInfeasible:
            self.least_cost = math.inf
            return "optimal", spent
        if solution.dual_valid:
            self._raise_bound(solution)
        if status != highspy.HighsModelStatus.kOptimal:
            is_late = status == highspy.HighsModelStatus.kTimeLimit
            return "time_limit" if is_late else "work_limit", spent
        self.shares = np.array(solution.col_value)
        return "optimal", spent

    def approximate(self) -> float:
        """Take a fixed number of steps with HiGHS's first-order solver, and return the work used.

        On a dense note full of conflicts, this comes close to the bound long before the simplex
        method. Its solution is not exact enough to branch on.
        """
        highs, start = self._highs, highspy.HighsSolution()
        highs.setOptionValue("solver", "pdlp")
        highs.setOptionValue("pdlp_iteration_limit", PDLP_STEPS)
        highs.setOptionValue("kkt_tolerance", PDLP_TOLERANCE)
        start.col_value = self.shares.tolist()
        start.row_dual = self._row_duals + [0.0] * (highs.getNumRow() - len(self._row_duals))
        highs.setSolution(start)
        highs.run()
        solution = highs.getSolution()
        self.shares, self._row_duals = np.array(solution.col_value), solution.row_dual
        self._raise_bound(solution)
        return PDLP_STEPS * STEP_WORK * (highs.getNumRow() + highs.getNumCol())

    def _raise_bound(self, solution: highspy.HighsSolution) -> None:
        """Take the Lagrangian bound of a solution's duals as `least_cost`, if it is higher.

        It holds for any duals from 0 up, so it rests neither on a solver's tolerances nor on its
        having finished.
        """
        duals = self._scale * np.maximum(0, -np.array(solution.row_dual[self.edges :]))
        charged = np.where(self._closed, math.inf, self._costs.ravel())
        for rows, columns in self._entries:
            np.add.at(charged, columns, duals[rows])
        bound = charged.reshape(self._costs.shape).min(axis=1).sum() - 2 * duals.sum()
        self.least_cost = max(self.least_cost, float(bound))
