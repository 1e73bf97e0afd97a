import math
import random
import sys
from collections import Counter
from functools import cache, partial
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from brute import (
    NAMES,
    POINT_NAMES,
    best_objective,
    check_intervals,
    check_points,
    is_transitive,
    read_back,
    worlds,
)
from invented import answer, as_the_paper_scores, invent_note
from paper_ilp import solve_in_full

from tempre.config import Dataset, Enforcement
from tempre.core.relations import SCHEME_RELATIONS, TRANSITIVE, Relation
from tempre.core.tables import PROBABILITIES, prediction_table, read_table, write_table
from tempre.core.timelines import realise
from tempre.core.variants import ENFORCED
from tempre.corpora import read_corpus
from tempre.enforce import documents, enforce, relaxation, search
from tempre.enforce.annealing import anneal
from tempre.enforce.branch_and_bound import branch
from tempre.enforce.debias import debias
from tempre.enforce.documents import enforce_documents, enforce_with_each
from tempre.enforce.solvers.interface import Budget
from tempre.enforce.systems import enforce_system
from tempre.errors import TempreError
from tempre.evaluation.baselines import predict_baseline
from tempre.evaluation.consistency import consistency
from tempre.pairs.tables import gold_table

SOLVERS = ["cp-sat", "gurobi"]
METHODS = ["ilp", "timeline"]
SCHEMES = {"intervals": NAMES, "start-points": POINT_NAMES}


@pytest.fixture
def solver_alone(monkeypatch):
    """Small notes are proven before a solver is asked, so the steps before it are left out.

    It takes only equal losses.
    """

    def steps(self, solver):
        return [partial(self._solve, solver), partial(self._anneal, search.MOST_SWEEPS)]

    monkeypatch.setattr(search._Search, "_steps", steps)


def rows(scores, document="d"):
    return [
        {"document": document, "source": i, "target": j, "relation": name, "score": score}
        for (i, j), own in scores.items()
        for name, score in own.items()
    ]


def note(seed, mentions=30, pairs=110, weighted=False):
    rng = random.Random(seed)
    probabilities = answer(rng, invent_note(rng, mentions, pairs), 0.6, 0.25)
    return probabilities if weighted else as_the_paper_scores(probabilities)


def small_graph(seed, names=NAMES):
    """Five mentions in a cycle of three to five and other pairs, with answers that go round it."""
    rng = random.Random(seed)
    ring = rng.sample(range(5), rng.randint(3, 5))
    along = list(zip(ring, ring[1:] + ring[:1], strict=True))
    others = [p for p in combinations(range(5), 2) if p not in along and p[::-1] not in along]
    agreeing = ["simultaneous", *rng.choice([["before", "includes"], ["after"], ["includes"]])]
    said = {pair: [rng.choice([each for each in agreeing if each in names])] for pair in along}
    said |= {p: rng.sample(names, rng.randint(0, 2)) for p in rng.sample(others, 6 - len(along))}
    noise = seed % 2
    return {
        pair: {name: (1 if name in own else 0.2) + noise * rng.random() for name in names}
        for pair, own in said.items()
    }


def labelling(enforced):
    return {(row.source, row.target): row.relation for row in enforced.pairs.itertuples()}


def check(enforced, method, scheme="intervals"):
    assert is_transitive(labelling(enforced), scheme)
    if method == "timeline":
        (check_intervals if scheme == "intervals" else check_points)(enforced.pairs)


@cache
def small_case(seed, method, scheme):
    scores = small_graph(seed, SCHEMES[scheme])
    return scores, best_objective(scores, method, scheme)


def against_brute_force(seeds, method, scheme, solver):
    """How many of the small graphs each solver proved."""
    solved = Counter()
    for seed in seeds:
        scores, best = small_case(seed, method, scheme)
        enforced = enforce(rows(scores), method, solver=solver, seed=seed, scheme=scheme)
        check(enforced, method, scheme)
        chosen = labelling(enforced)
        total = sum(own[chosen[str(i), str(j)]] for (i, j), own in scores.items())
        (solve,) = enforced.solves.itertuples()
        assert total == pytest.approx(best, abs=1e-5) == solve.objective
        assert (solve.status, solve.gap) == ("optimal", 0)
        solved[solve.solver] += 1
    return solved


def random_losses(seed, relations):
    """Of five mentions, all linked. Each edge's cheapest relation comes first, and costs 0."""
    rng = random.Random(seed)
    return {
        pair: dict(zip(ranking, [0, *sorted(rng.choices(range(9), k=4))], strict=False))
        for pair in combinations(range(5), 2)
        for ranking in [rng.sample(relations, len(relations))]
    }


@cache
def least_loss(seed, scheme):
    losses = random_losses(seed, SCHEME_RELATIONS[scheme])
    gains = {pair: {r: -loss for r, loss in own.items()} for pair, own in losses.items()}
    return -best_objective(gains, "timeline", scheme)


def test_the_composition_table_follows_from_intervals():
    intervals = list(combinations(range(6), 2))
    derived = {
        (read_back(*i, *j), read_back(*j, *k), read_back(*i, *k))
        for i, j, k in product(intervals, repeat=3)
    }
    assert derived == TRANSITIVE
    assert len(derived) == 49


def test_exactly_the_possible_labellings_of_a_square_are_realised():
    square = [(0, 1), (1, 2), (2, 3), (3, 0)]
    possible = {tuple(world[side] for side in square) for world in worlds(4)}
    for relations in product(Relation, repeat=4):
        ends = realise(dict(zip(square, relations, strict=True)))
        assert (ends is not None) == (relations in possible)
        assert not ends or tuple(read_back(*ends[i], *ends[j]) for i, j in square) == relations


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_search_agrees_with_brute_force(method, scheme):
    assert against_brute_force(range(40), method, scheme, "cp-sat")["highs"] >= 10


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("solver", SOLVERS)
def test_both_solvers_agree_with_brute_force(solver_alone, method, scheme, solver):
    assert against_brute_force(range(0, 40, 2), method, scheme, solver)[solver] >= 5


@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_rows_of_the_relaxation_forbid_exactly_the_impossible_triangles(scheme):
    relations = SCHEME_RELATIONS[scheme]
    conflicts = relaxation._conflicts(relations)
    for three in product(relations, repeat=3):
        marks = [int(each is held) for held in three for each in relations]
        triangle = dict(zip(combinations(range(3), 2), three, strict=True))
        assert ((conflicts @ marks).max() <= 2) == is_transitive(triangle, scheme)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_bound_of_the_relaxation_is_true_wherever_it_stops(scheme):
    relations, triangles = SCHEME_RELATIONS[scheme], [*combinations(range(5), 3)]
    stops, tight = set(), 0
    for seed in range(6):
        losses = random_losses(seed, relations)
        for work in (0, 4.3e-5, 8e-5, 1):
            budget = Budget(work, math.inf)
            relaxed = relaxation.Relaxation(losses, triangles, relations, budget, seed).solve()
            assert relaxed.least_cost < least_loss(seed, scheme) + 1e-6
            stops.add((relaxed.stop, relaxed.least_cost > 0))
        tight += relaxed.least_cost > least_loss(seed, scheme) - 1
    assert stops >= {("work_limit", False), ("work_limit", True), ("optimal", True)}
    assert tight >= 5


@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_first_order_method_gives_a_true_and_close_bound(scheme):
    relations, triangles = SCHEME_RELATIONS[scheme], [*combinations(range(5), 3)]
    for seed in range(6):
        losses, least = random_losses(seed, relations), least_loss(seed, scheme)
        linear = relaxation.Relaxation(losses, triangles, relations, Budget(9, math.inf), seed)
        assert least - 1 <= linear.approximate(math.inf).least_cost <= least


@pytest.mark.parametrize("scheme", SCHEMES)
def test_branching_alone_agrees_with_brute_force(monkeypatch, scheme):
    """With few rows a case, which forces it to branch far."""
    monkeypatch.setattr(relaxation, "MOST_IDLE_ROUNDS", -1)
    relations, triangles = SCHEME_RELATIONS[scheme], [*combinations(range(5), 3)]
    for seed in range(6):
        losses, costs = random_losses(seed, relations), [math.inf]

        def offer(labelling, losses=losses, costs=costs):
            if is_transitive(labelling, scheme):
                costs.append(sum(losses[edge][each] for edge, each in labelling.items()))
            return min(costs)

        linear = relaxation.Relaxation(losses, triangles, relations, Budget(9, math.inf), seed)
        assert branch(linear, losses, math.inf, offer) == ("optimal", least_loss(seed, scheme))
        assert min(costs) == least_loss(seed, scheme)


@pytest.mark.parametrize("method", METHODS)
def test_the_relaxation_proves_a_dense_note_of_a_good_classifier(method):
    rng = random.Random(0)
    scores = answer(rng, invent_note(rng, 30, None), 0.8, 0.15)
    enforced = enforce(rows(scores), method)
    check(enforced, method)
    assert enforced.solves[["solver", "status"]].to_numpy().tolist() == [["highs", "optimal"]]


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_the_smaller_ilp_has_the_optimum_of_the_papers(seed, weighted):
    scores = note(seed, mentions=9, pairs=24, weighted=weighted)
    theirs = solve_in_full(scores, time_limit=600)
    assert theirs.proven
    for solver in SOLVERS:
        ours = enforce(rows(scores), solver=solver).solves
        assert ours.objective[0] == pytest.approx(theirs.objective, abs=1e-4)


@pytest.mark.parametrize("solver", ["highs", *SOLVERS])
@pytest.mark.parametrize("method", METHODS)
def test_ties_follow_the_seed_and_not_the_rows_their_direction_or_threads(request, method, solver):
    options, threads = {"solver": "cp-sat"}, 2
    if solver in SOLVERS:
        request.getfixturevalue("solver_alone")  # It would not reach other processes.
        options, threads = {"solver": solver}, 1
    pairs = 34 if solver in SOLVERS else None
    given = [row for n in range(3) for row in rows(note(n, 12, pairs), f"d{n}")]
    turned = [
        row
        | {"source": row["target"], "target": row["source"], "relation": row["relation"].inverse}
        for row in random.Random(0).sample(given, len(given))
    ]
    first = enforce(given, method, **options)
    assert solver in set(first.solves.solver)
    second = enforce(turned, method, **options, threads=threads).pairs
    assert {(d, t, s, Relation(r).inverse) for d, s, t, r, *_ in second.to_numpy()} == {
        (d, s, t, r) for d, s, t, r, *_ in first.pairs.to_numpy()
    }
    other = enforce(given, method, **options, seed=1)
    assert not other.pairs.equals(first.pairs)
    assert other.solves.objective.tolist() == pytest.approx(first.solves.objective.tolist())


def test_a_timeline_takes_the_optimum_of_ilp_only_where_that_is_one(request):
    given = [row for n in range(30) for row in rows(note(n, 12, 30), f"d{n}")]
    given += [row for n in range(30) for row in rows(small_graph(2 * n), f"ring{n}")]
    ilp, timeline = (enforce(given, method) for method in METHODS)
    for _, pairs in timeline.pairs.groupby("document"):
        check_intervals(pairs)
    is_kept = (ilp.pairs.relation == timeline.pairs.relation).groupby(ilp.pairs.document).all()
    assert 10 < is_kept.sum() < 50
    assert (timeline.solves.objective < ilp.solves.objective - 0.1).any()
    request.getfixturevalue("solver_alone")
    expected = enforce(given, "timeline").solves.objective.tolist()
    assert timeline.solves.objective.tolist() == pytest.approx(expected)


def test_methods_that_share_their_work_give_what_each_gives_alone():
    documents, settings = {f"d{n}": note(n, 20, 60) for n in range(4)}, Enforcement()
    methods = ["unique", *METHODS]
    together = enforce_with_each(documents, methods, settings, 3, "intervals", has_vague=False)
    for method in methods:
        alone = enforce_documents(documents, method, settings, 3)
        assert together[method].pairs.equals(alone.pairs)
        assert together[method].solves.iloc[:, :-1].equals(alone.solves.iloc[:, :-1])


@pytest.mark.parametrize("steps", ["all", "relaxation", *SOLVERS])
def test_ties_favour_none_of_the_four_unequal_relations(request, monkeypatch, steps):
    if steps in SOLVERS:
        request.getfixturevalue("solver_alone")
    if steps == "relaxation":
        monkeypatch.setattr(
            search._Search,
            "_steps",
            lambda self, _: [self._relax, partial(self._anneal, 2)],
        )
    all_yes = {pair: dict.fromkeys(NAMES, 1) for pair in combinations(range(6), 2)}
    given = [row for n in range(100) for row in rows(all_yes, f"d{n}")]
    enforced = enforce(given, solver=steps if steps in SOLVERS else "auto")
    shares = enforced.pairs.relation.value_counts(normalize=True)
    assert all(0.18 < shares[name] < 0.3 for name in NAMES[:4])


@pytest.mark.parametrize("method", METHODS)
def test_only_what_is_in_conflict_differs_from_unique(method):
    """Beside a cycle: a loose pair, and a triangle that is free to be anything."""
    cycle = {pair: {"before": 1} for pair in ["ab", "bc", "ca"]}
    free = {pair: dict.fromkeys(NAMES, 1) for pair in ["cd", "xy", "yz", "xz"]}
    compared = 0
    for seed in range(20):
        unique = labelling(enforce(rows(cycle | free), "unique", seed=seed))
        consistent = labelling(enforce(rows(cycle | free), method, seed=seed))
        differing = {"".join(pair) for pair in unique if unique[pair] != consistent[pair]}
        assert len(differing & cycle.keys()) == 1
        assert "cd" not in differing
        if is_transitive({tuple(pair): unique[tuple(pair)] for pair in free}):
            compared += 1
            assert differing <= cycle.keys()
    assert compared > 3


@pytest.mark.parametrize("method", METHODS)
def test_no_single_pair_could_still_take_the_relation_of_unique(method):
    scores = note(0, 14, 40)
    unique, chosen = (labelling(enforce(rows(scores), each)) for each in ("unique", method))
    differing = [pair for pair in unique if unique[pair] != chosen[pair]]
    assert differing
    for pair in differing:
        changed = {p: Relation(name) for p, name in (chosen | {pair: unique[pair]}).items()}
        assert not (is_transitive(changed) if method == "ilp" else realise(changed))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize(
    ("share", "status"), [("SOLVER_WORK", "work_limit"), ("SOLVING_UNTIL", "time_limit")]
)
def test_a_stopped_solver_leaves_a_consistent_answer_and_a_true_gap(
    solver_alone, monkeypatch, share, status, solver, method
):
    given = rows(note(1, 12 if solver == "cp-sat" else 9, None))
    best = enforce(given, method, solver=solver).solves.objective[0]
    monkeypatch.setattr(search, share, 1e-8)
    monkeypatch.setattr(search, "ANNEALING_WORK", 1e-3)
    stopped = enforce(given, method, solver=solver)
    check(stopped, method)
    (solve,) = stopped.solves.itertuples()
    assert (solve.solver, solve.status) == (solver, status)
    assert 0.9 * best < solve.objective < best + 1e-4 < solve.objective / (1 - solve.gap)
    assert "1 consistent but not proven optimal" in stopped.summary()
    assert enforce(given, method, solver=solver).pairs.equals(stopped.pairs)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("changes", "status"),
    [
        ({"RELAXATION_WORK": 1e-4}, "work_limit"),
        ({"RELAXATION_WORK": 4e-4}, "work_limit"),
        ({"SOLVING_UNTIL": 0}, "time_limit"),
        ({"SIMPLEX_WORK": 0}, "optimal"),
        ({}, "optimal"),
    ],
)
def test_what_the_relaxation_leaves_open_has_a_true_gap(monkeypatch, method, changes, status):
    given = rows(note(7, 12, None, weighted=True))
    best = enforce(given, method, solver="cp-sat").solves.objective[0]
    for name, value in (changes | {"ANNEALING_WORK": 1e-3}).items():
        monkeypatch.setattr(search, name, value)
    enforced = enforce(given, method, solver="cp-sat")
    check(enforced, method)
    (solve,) = enforced.solves.itertuples()
    assert (solve.solver, solve.status) == ("highs", status)
    assert solve.objective - 1e-4 < best < solve.objective / (1 - solve.gap) + 1e-4
    assert enforce(given, method, solver="cp-sat").pairs.equals(enforced.pairs)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("limit", "status"), [(1e-9, "time_limit"), (60, "size_limit")])
def test_a_note_that_no_solver_can_load_ends_consistent(monkeypatch, method, limit, status):
    monkeypatch.setattr(search, "MOST_TRIANGLES", 100)
    monkeypatch.setattr(search, "ANNEALING_WORK", 1e-3)
    enforced = enforce(rows(note(0, 20, None)), method, time_limit=limit)
    check(enforced, method)
    assert enforced.solves.status[0] == status
    assert enforced.solves.gap[0] > 0


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("seed", range(6))
def test_annealing_finds_the_best_timeline_of_five_mentions(seed, scheme):
    losses = random_losses(seed, SCHEME_RELATIONS[scheme])
    found = (anneal(losses, None, 200, 1, start, lambda: False) for start in range(5))
    costs = (sum(losses[pair][r] for pair, r in each.items()) for each in found)
    assert least_loss(seed, scheme) in costs


def test_a_size_limited_licence_is_reported_with_its_document(solver_alone):
    try:
        enforce(rows(note(0)), solver="gurobi")
    except TempreError as error:
        assert "the document 'd': Gurobi: Model too large" in str(error)
    else:
        pytest.skip("this Gurobi licence has no size limit")


def test_the_default_solver_is_the_same_with_or_without_gurobi(solver_alone):
    given = [row for n in range(4) for row in rows(note(n, 8, None), f"d{n}")]
    default, named = enforce(given), enforce(given, solver="cp-sat")
    assert set(enforce(given, solver="gurobi").solves.solver) == {"gurobi"}
    assert set(default.solves.solver) == {"cp-sat"}
    assert default.pairs.equals(named.pairs)


@pytest.mark.parametrize("fault", ["licence", "package"])
def test_auto_needs_neither_gurobi_nor_its_licence(solver_alone, monkeypatch, tmp_path, fault):
    if fault == "licence":
        (tmp_path / "gurobi.lic").write_text("TYPE=NODE\nVERSION=1\n")
        monkeypatch.setenv("GRB_LICENSE_FILE", str(tmp_path / "gurobi.lic"))
    else:
        monkeypatch.setitem(sys.modules, "gurobipy", None)
        monkeypatch.delitem(sys.modules, "tempre.enforce.solvers.gurobi", raising=False)
    given = rows(note(0, 8, None))
    assert enforce(given).solves.solver[0] == "cp-sat"
    with pytest.raises(TempreError, match=r"choose the solver 'cp-sat'|pip install gurobipy"):
        enforce(given, solver="gurobi")


def test_an_oversized_document_is_refused_before_any_is_solved(monkeypatch):
    monkeypatch.setattr(documents, "search", None)
    chain = {(n, n + 1): {"before": 1} for n in range(documents.MOST_MENTIONS)}
    with pytest.raises(TempreError, match="'long' has 5,001 mentions"):
        enforce(rows(note(0)) + rows(chain, "long"))


def scored_table(probabilities):
    return prediction_table(
        {"document": "d", "source": i, "target": j}
        | {PROBABILITIES[r]: p for r, p in zip(Relation, own, strict=True)}
        | {"relations": [r for r, p in zip(Relation, own, strict=True) if p and p >= 0.5]}
        for (i, j), own in probabilities.items()
    )


def test_probabilities_decide_where_answers_tie():
    sure, unsure = [0.9, 0.1, 0, 0, 0], [0.55, 0.45, 0, 0, 0]
    table = scored_table({"ab": sure, "bc": sure, "ca": unsure, "cd": [None] * 5})
    settings = Enforcement(seeds=30, predicted_score=3, other_score=1)
    weighted = enforce_system(table, ENFORCED["ilp-probabilities"], settings)
    assert weighted["predictions"].relations[:3].tolist() == [["before"], ["before"], ["after"]]
    assert weighted["predictions"].p_before.equals(table.p_before)
    assert weighted["solves"].objective.tolist() == [pytest.approx(2.25)]

    tied = enforce_system(table, ENFORCED["ilp"], settings)
    overruled = tied["labellings"].query("target != 'd' and relations.str[0] != 'before'")
    assert (overruled.seed.tolist(), set(overruled.source)) == ([*range(30)], {"a", "b", "c"})
    assert set(tied["solves"].objective) == {3 + 3 + 1 + 1}


def test_debiasing_removes_any_constant_bias_of_a_question():
    rng = np.random.default_rng(0)
    truth = np.arange(200) % 5
    log_odds = 4 * np.eye(5)[truth] + rng.uniform(-1, 1, (200, 5))

    def table(bias):
        probabilities = 1 / (1 + np.exp(-log_odds - bias))
        answered = {("a", f"m{n:03}"): list(own) for n, own in enumerate(probabilities)}
        return scored_table(answered | {("z", "failed"): [None] * 5})

    biased = table(np.array([9, 2, -7, 5, 20]))
    assert consistency(biased)["uniqueness"] == 0
    corrected = debias(biased)
    assert corrected.relations.tolist() == [*([NAMES[n]] for n in truth), []]
    columns = list(PROBABILITIES.values())
    pd.testing.assert_frame_equal(corrected[columns], debias(table(0))[columns], atol=1e-4)


def test_debiasing_takes_certain_answers():
    table = scored_table({("a", str(n)): [1, 0, 1, 0, float(n == 0)] for n in range(10)})
    assert debias(table).relations.tolist() == [["simultaneous"], *[[]] * 9]


@pytest.mark.parametrize("solver", SOLVERS)
def test_random_answers_on_e3c_become_consistent(e3c, solver):
    gold = gold_table(read_corpus(Dataset(format="e3c", split="train"), e3c).documents)
    all_yes = prediction_table(predict_baseline("all-yes", gold, gold))
    settings = Enforcement(solver=solver, seeds=1)
    unique, ilp, timeline = (
        enforce_system(all_yes, ENFORCED[name], settings)["predictions"]
        for name in ("unique", "ilp", "timeline")
    )
    assert consistency(unique)["transitivity"] < consistency(unique)["uniqueness"] == 1
    assert consistency(ilp)["transitivity"] == consistency(ilp)["uniqueness"] == 1
    assert consistency(ilp)["timelines"] < consistency(timeline)["timelines"] == 1
    check_intervals(timeline.assign(relation=timeline.relations.str[0]))


@pytest.mark.parametrize("method", ["unique", *METHODS])
def test_a_system_gets_only_the_relations_of_start_points(tmp_path, method):
    table = scored_table({pair: [0.6, 0.6, 0.9, 0.9, 0.6] for pair in combinations("abcdefgh", 2)})
    for name in (method, f"{method}-probabilities"):
        tables = enforce_system(table, ENFORCED[name], Enforcement(seeds=3), "start-points")
        assert set(tables["labellings"].relations.str[0]) <= set(POINT_NAMES)
    if method == "timeline":
        write_table(tables["predictions"], tmp_path / "timeline.parquet")
        stored = read_table(tmp_path / "timeline.parquet")
        check_points(stored.assign(relation=stored.relations.str[0]))


def test_debiasing_start_points_gives_a_yes_to_one_pair_in_three():
    rng = random.Random(0)
    said = [[rng.random(), rng.random() / 9, None, None, rng.random()] for _ in range(30)]
    table = scored_table({("a", str(n)): own for n, own in enumerate(said)})
    given = debias(table, "start-points").relations.explode().dropna()
    assert Counter(given) == dict.fromkeys(POINT_NAMES, 10)
