"""The relaxation solved nearly, by the primal-dual gradient method of Chambolle and Pock.

On a dense note full of conflicts, this comes close to the bound long before the simplex method.
Its solution is not exact enough to branch on.
"""

import numpy as np
from scipy import sparse

from tempre.enforce.highs import Floats, Marks, Numbers, lagrangian_bound

STEPS = 60
BALANCE = 0.3
"""The ratio of the dual step size to the primal one, for an average edge's largest cost."""
STEP_WORK = 5e-8
"""The seconds that one step takes a slow machine, for each row and column."""


class Gradient:
    """Approximates the linear relaxation that `Linear` solves. It drops a row whose dual is 0."""

    def __init__(self, costs: Floats) -> None:
        self.shares: Floats = np.tile(np.eye(costs.shape[1])[0], len(costs))
        self.least_cost = 0.0
        self._costs, self._balance = costs, BALANCE * (costs.max(axis=1).mean() or 1)
        self._rows = sparse.csr_array((0, costs.size))
        self._duals = np.zeros(0)

    def forbid(self, columns: Numbers, chosen: Marks) -> None:
        """Add a row for each line of `columns`, in which the chosen ones add up to at most 2."""
        entries = np.ones(chosen.sum()), (np.nonzero(chosen)[0], columns[chosen])
        added = sparse.csr_array(entries, shape=(len(columns), self._costs.size))
        binding = np.flatnonzero(self._duals)
        self._rows = sparse.csr_array(sparse.vstack([self._rows[binding], added]))
        self._duals = np.concatenate([self._duals[binding], np.zeros(len(columns))])

    def advance(self) -> float:
        """Take a fixed number of primal-dual steps, and return the work that they took."""
        rows, columns, shape = self._rows, self._rows.T.tocsr(), self._costs.shape
        rows_of_edge = columns.sum(axis=1).reshape(shape).mean(axis=1, keepdims=True)
        primal_step = 1 / (self._balance * np.maximum(1, rows_of_edge))
        dual_step = self._balance / rows.sum(axis=1)
        for _ in range(STEPS):
            charged = self._costs + (columns @ self._duals).reshape(shape)
            moved = _project_onto_simplex(
                self.shares.reshape(shape) - primal_step * charged
            ).ravel()
            excess = np.asarray(rows @ (2 * moved - self.shares)) - 2
            self.shares, self._duals = moved, np.maximum(0, self._duals + dual_step * excess)
        charged = self._costs + (columns @ self._duals).reshape(shape)
        self.least_cost = max(self.least_cost, lagrangian_bound(charged, self._duals))
        return STEPS * STEP_WORK * sum(rows.shape)


def _project_onto_simplex(points: Floats) -> Floats:
    """Return the nearest point to each row whose numbers are at least 0 and add up to 1."""
    totals = np.sort(points)[:, ::-1].cumsum(axis=1)
    surplus = ((totals - 1) / np.arange(1, points.shape[1] + 1)).max(axis=1, keepdims=True)
    return np.asarray(np.maximum(0, points - surplus))
