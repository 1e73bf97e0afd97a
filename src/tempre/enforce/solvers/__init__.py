"""The solvers. Each is loaded only when an ILP needs it, and runs on one thread."""

from tempre.config.enforce import Solver
from tempre.enforce.ilp import Ilp
from tempre.enforce.solvers.interface import Budget, Outcome
from tempre.errors import TempreError


def solve(ilp: Ilp, solver: Solver, budget: Budget, seed: int) -> Outcome:
    """Solve the ILP with CP-SAT, or with Gurobi if it is named.

    Gurobi is used only by name, since it breaks ties in its own way and few can run it.
    """
    if solver == "gurobi":
        return _gurobi(ilp, budget, seed)
    from tempre.enforce.solvers import cp_sat

    return cp_sat.solve(ilp, budget, seed)


def _gurobi(ilp: Ilp, budget: Budget, seed: int) -> Outcome:
    """Solve the ILP with Gurobi, or say how to install it."""
    try:
        from tempre.enforce.solvers.gurobi import solve
    except ImportError:
        raise TempreError("the solver 'gurobi' needs: pip install gurobipy") from None
    return solve(ilp, budget, seed)
