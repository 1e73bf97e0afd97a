"""CP-SAT of OR-Tools: free, and without a limit on size."""

import time

from ortools.sat.python import cp_model

from tempre.enforce.ilp import Ilp
from tempre.enforce.solvers.interface import Budget, Outcome, Stop


def solve(ilp: Ilp, budget: Budget, seed: int) -> Outcome:
    """Solve the ILP with CP-SAT on one thread, within the budget."""
    model = cp_model.CpModel()
    binaries = [model.new_bool_var("") for _ in range(ilp.size)]
    # The model's own format writes a negation as ~n too, and is much quicker to fill.
    new_constraint = model.proto.constraints.add
    for literals in ilp.one_of:
        new_constraint().exactly_one.literals.extend(literals)
    for clause in ilp.any_of:
        new_constraint().bool_or.literals.extend(clause)
    model.minimize(sum(binaries[binary] for binary in ilp.overruled))
    for binary in ilp.wishes:
        model.add_hint(binaries[binary], True)

    solver = cp_model.CpSolver()
    settings = solver.parameters
    settings.num_workers = 1
    settings.catch_sigint_signal = False
    # Trying "false" first would break most ties toward before and after, and so move F1.
    settings.initial_polarity = settings.Polarity.POLARITY_RANDOM
    settings.random_seed = seed
    settings.max_time_in_seconds = max(0, budget.deadline - time.monotonic())
    # The costs are equal, so count disjoint conflicts. Presolving would outlast the search.
    settings.optimize_with_core = True
    settings.linearization_level = 0
    settings.cp_model_presolve = False
    settings.cp_model_probing_level = 0
    settings.symmetry_level = 0
    settings.max_deterministic_time = budget.work / 2

    status = solver.solve(model)
    if status in (cp_model.INFEASIBLE, cp_model.MODEL_INVALID):
        raise RuntimeError(f"CP-SAT found the ILP {solver.status_name(status)}")
    spent = solver.deterministic_time >= settings.max_deterministic_time
    stop: Stop = "work_limit" if spent else "time_limit"
    values = None if status == cp_model.UNKNOWN else [solver.boolean_value(b) for b in binaries]
    return Outcome(
        "cp-sat",
        "optimal" if status == cp_model.OPTIMAL else stop,
        values,
        solver.best_objective_bound,
    )
