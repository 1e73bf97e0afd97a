"""Gurobi, the paper's solver. The licence that pip installs with it limits a model's size."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import gurobipy as gp
from gurobipy import GRB

from tempre.enforce.ilp import Ilp
from tempre.enforce.solvers.interface import Budget, Outcome, Stop
from tempre.errors import TempreError

STOPS: dict[int, Stop] = {
    GRB.OPTIMAL: "optimal",
    GRB.WORK_LIMIT: "work_limit",
    GRB.TIME_LIMIT: "time_limit",
}


def solve(ilp: Ilp, budget: Budget, seed: int) -> Outcome:
    """Solve the ILP with Gurobi on one thread, within the budget."""
    with _environment() as environment, gp.Model(env=environment) as model:
        _check_size(environment, max(ilp.size, len(ilp.one_of) + len(ilp.any_of)))
        overruled = set(ilp.overruled)
        binaries = [
            model.addVar(obj=float(number in overruled), vtype=GRB.BINARY)
            for number in range(ilp.size)
        ]

        def require(literals: Sequence[int], sense: str) -> None:
            signs = [1.0 if each >= 0 else -1.0 for each in literals]
            terms = gp.LinExpr(signs, [binaries[max(each, ~each)] for each in literals])
            model.addLConstr(terms, sense, 1 - signs.count(-1))

        for literals in ilp.one_of:
            require(literals, GRB.EQUAL)
        for clause in ilp.any_of:
            require(clause, GRB.GREATER_EQUAL)
        for binary in ilp.wishes:
            binaries[binary].VarHintVal = 1

        model.Params.Threads = 1
        model.Params.Seed = seed
        model.Params.MIPGap = 0
        model.Params.WorkLimit = budget.work / 2
        model.Params.TimeLimit = max(0, budget.deadline - time.monotonic())
        model.optimize()
        if model.Status == GRB.INTERRUPTED:
            raise KeyboardInterrupt
        values = [each.X > 0.5 for each in binaries] if model.SolCount else None
        return Outcome("gurobi", STOPS[model.Status], values, model.ObjBound)


def _check_size(environment: gp.Env, size: int) -> None:
    """Let the licence refuse an empty model of this size, before the real one is built."""
    with gp.Model(env=environment) as empty:
        empty.addVars(min(size, 10_000))
        empty.optimize()


@contextmanager
def _environment() -> Iterator[gp.Env]:
    """Open a silent Gurobi environment, and turn its errors into tempre's."""
    try:
        with gp.Env(params={"OutputFlag": 0}) as environment:
            yield environment
    except gp.GurobiError as error:
        raise TempreError(f"Gurobi: {error.message}; or choose the solver 'cp-sat'") from None
