"""The consistency of the gold labels themselves."""

import pandas as pd

from tempre.core.relations import READINGS, SCHEME_RELATIONS, Relation, Scheme, meanings
from tempre.core.tables import scheme_of
from tempre.core.timelines import ENDS, STEPS
from tempre.evaluation.consistency import Figures, examine
from tempre.evaluation.link_arrays import masks_of


def gold_consistency(gold: pd.DataFrame, time_limit: float | None = None) -> Figures:
    """Measure the consistency of the gold labels that are not vague.

    With a time limit, a timeline is searched for where overlaps leave it undecided.
    """
    table = gold[masks_of(gold) > 0]
    figures, undecided = examine(table)
    if not (undecided and time_limit):
        return figures

    documents = table[table["document"].isin(undecided)].groupby("document")
    found = [_place_overlaps(pairs, scheme_of(gold), time_limit) for _, pairs in documents]
    return figures | {
        "timelines": (figures["timelines"] or 0) + found.count(True) / table["document"].nunique(),
        "undecided": found.count(None),
    }


def _place_overlaps(pairs: pd.DataFrame, scheme: Scheme, time_limit: float) -> bool | None:
    """Search with CP-SAT for a reading of a document's overlaps that fits a timeline.

    It tells whether there is one, and returns None if the time ran out. No label is given up, so
    this is far quicker than enforcement.
    """
    from ortools.sat.python import cp_model  # Most corpora need no search.

    model = cp_model.CpModel()
    mentions = sorted({*pairs["source"], *pairs["target"]})
    ranks = [{each: model.new_int_var(0, len(mentions), "") for each in mentions} for _ in ENDS]
    begin, finish = ranks
    for source, target, (name,) in pairs[["source", "target", "relations"]].itertuples(index=False):
        relations = [each for each in meanings(READINGS[name]) if each in SCHEME_RELATIONS[scheme]]
        if len(relations) > 1:  # An overlap, in which one of the two covers the other.
            covers = model.new_bool_var("")
            for outer, inner, case in (source, target, covers), (target, source, ~covers):
                model.add(begin[outer] <= begin[inner]).only_enforce_if(case)
                model.add(finish[outer] >= finish[inner]).only_enforce_if(case)
        elif relations == [Relation.SIMULTANEOUS]:
            model.add(begin[source] == begin[target])
            model.add(finish[source] == finish[target])
        else:
            for end, is_forward in STEPS[relations[0]]:
                earlier, later = (source, target) if is_forward else (target, source)
                model.add(ranks[end][earlier] < ranks[end][later])

    solver = cp_model.CpSolver()
    settings = solver.parameters
    settings.num_workers = 1
    settings.catch_sigint_signal = False
    settings.max_time_in_seconds = time_limit
    # Presolving and a linear relaxation would outlast the search.
    settings.cp_model_presolve = False
    settings.linearization_level = 0
    status = solver.solve(model)
    if status == cp_model.MODEL_INVALID:
        raise RuntimeError(f"CP-SAT found the model invalid: {model.validate()}")
    return None if status == cp_model.UNKNOWN else status == cp_model.OPTIMAL
