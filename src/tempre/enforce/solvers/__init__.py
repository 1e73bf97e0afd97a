"""The solvers. Each is loaded only when a programme needs it, and runs on one thread."""

from tempre.config.enforce_config import Solver
from tempre.enforce.programme import Programme
from tempre.enforce.solvers.solver_interface import Budget, Outcome
from tempre.errors import TempreError


def solve(programme: Programme, solver: Solver, budget: Budget, seed: int) -> Outcome:
    """Solve the ILP with CP-SAT, or with Gurobi if it is named.

    Gurobi is used only by name, since it breaks ties in its own way and few can run it.
    """
    if solver == "gurobi":
        return _gurobi(programme, budget, seed)
    from tempre.enforce.solvers import cp_sat

    return cp_sat.solve(programme, budget, seed)


def _gurobi(programme: Programme, budget: Budget, seed: int) -> Outcome:
    """Solve the ILP with Gurobi, or say how to install it."""
    try:
        from tempre.enforce.solvers.gurobi import solve
    except ImportError:
        raise TempreError("the solver 'gurobi' needs: pip install gurobipy") from None
    return solve(programme, budget, seed)
