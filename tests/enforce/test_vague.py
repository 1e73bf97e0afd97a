"""Where a corpus has vague, enforcement may keep it, and it constrains no triangle."""

import json
import random
from collections import Counter
from functools import partial
from itertools import combinations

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
    without_vague,
)
from notes import TIMEML

import tempre
from tempre.backends.interface import Reply
from tempre.cli import main
from tempre.config import Enforcement
from tempre.core.relations import READINGS, Label, Relation, meanings
from tempre.core.tables import prediction_table
from tempre.core.timelines import realise
from tempre.core.variants import ENFORCED
from tempre.enforce import enforce, search
from tempre.enforce.debias import debias
from tempre.enforce.graph import score_answers
from tempre.enforce.systems import enforce_system
from tempre.evaluation.enforcement_effect import changes
from tempre.interchange.link_scores import spread_scores
from tempre.supervised.relations.classes import prediction_row
from tempre.zeroshot.prompt_templates import WHICH
from tempre.zeroshot.replies import Exchange, Transcript
from tempre.zeroshot.reply_predictions import predict

SCHEMES = {"intervals": NAMES, "start-points": POINT_NAMES}
COLUMNS = ["document", "source", "target", "relation"]


def rows(scores):
    return [
        {"document": "d", "source": i, "target": j, "relation": name, "score": score}
        for (i, j), own in scores.items()
        for name, score in own.items()
    ]


def said(*answers):
    return pd.DataFrame([("d", *pair, name) for pair, name in answers], columns=COLUMNS)


def small_graph(seed, names):
    """A cycle of three or four mentions and one or two more pairs. Odd seeds have no ties."""
    rng = random.Random(seed)
    ring = rng.sample(range(4), rng.randint(3, 4))
    along = list(zip(ring, ring[1:] + ring[:1], strict=True))
    others = [p for p in combinations(range(4), 2) if p not in along and p[::-1] not in along]
    answers = {pair: rng.choice(["before"] * 3 + ["simultaneous"]) for pair in along}
    answers |= {pair: rng.choice([*names, "vague"]) for pair in rng.sample(others, 5 - len(along))}
    return {
        pair: {n: (1 if n == answer else 0.2) + seed % 2 * rng.random() for n in [*names, "vague"]}
        for pair, answer in answers.items()
    }


def chosen_by(enforced):
    return {(int(row.source), int(row.target)): row.relation for row in enforced.pairs.itertuples()}


@pytest.mark.parametrize("method", ["ilp", "timeline"])
@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("solver", ["auto", "cp-sat", "gurobi"])
def test_the_optimum_with_vague_is_that_of_brute_force(monkeypatch, method, scheme, solver):
    if solver != "auto":  # Small notes are proven before a solver is asked.
        monkeypatch.setattr(
            search._Search, "_steps", lambda self, name: [partial(self._solve, name)]
        )
    found = Counter()
    for seed in range(0, 30, 1 if solver == "auto" else 2):
        scores = small_graph(seed, SCHEMES[scheme])
        enforced = enforce(rows(scores), method, solver=solver, seed=seed, scheme=scheme)
        chosen = chosen_by(enforced)
        assert is_transitive(without_vague(chosen), scheme)
        if method == "timeline":
            check = check_intervals if scheme == "intervals" else check_points
            check(enforced.pairs, may_be_vague=True)
        (solve,) = enforced.solves.itertuples()
        total = sum(own[chosen[pair]] for pair, own in scores.items())
        assert total == pytest.approx(best_objective(scores, method, scheme), abs=1e-5)
        assert (solve.status, solve.objective) == ("optimal", pytest.approx(total))
        found.update([solve.solver, *chosen.values()])
    assert found["vague"] >= 2
    assert found["highs" if solver == "auto" else solver] >= 5


@pytest.mark.parametrize("method", ["ilp", "timeline"])
@pytest.mark.parametrize("scheme", SCHEMES)
def test_no_pair_could_still_take_a_choice_that_scores_more_or_replaces_vague(method, scheme):
    """On a larger note, where the search also has to undo the vague answers of its own steps."""
    rng, names = random.Random(0), [*SCHEMES[scheme], "vague"]
    scores = {
        p: {n: rng.choice([0, 1, 2, 3]) + 0.1 for n in names} for p in combinations(range(7), 2)
    }
    chosen = chosen_by(enforce(rows(scores), method, scheme=scheme))

    def holds(labelling):
        if method == "ilp":
            return is_transitive(without_vague(labelling), scheme)
        return realise({pair: READINGS.get(name) for pair, name in labelling.items()}) is not None

    better = [
        {pair: name}
        for pair, own in scores.items()
        for name in names
        if (own[name], name != "vague") > (own[chosen[pair]], chosen[pair] != "vague")
    ]
    assert holds(chosen) and better
    assert not any(holds(chosen | change) for change in better)


def test_a_vague_pair_breaks_no_triangle_but_leaves_a_longer_cycle():
    cycle = [(pair, "before") for pair in ("ab", "bc", "cd", "da")]
    given = said(*cycle, ("ac", "vague"), ("bd", ""))
    for method in ("unique", "ilp"):
        assert enforce(given, method).pairs.relation.tolist() == ["before"] * 4 + ["vague"] * 2
    timeline = enforce(given, "timeline").pairs.relation.tolist()
    assert (timeline.count("before"), timeline[4:]) == (3, ["vague"] * 2)


@pytest.mark.parametrize(
    ("name", "options", "is_kept"),
    [
        ("VAGUE", [], True),
        ("", [], False),
        ("none", [], False),
        ("", ["--vague"], True),
        ("", ["--scheme", "start-points"], False),
        ("none", ["--scheme", "start-points"], True),
        ("vague", ["--no-vague"], False),
        ("", ["--format", "omnitemp"], True),
        ("v", ["--format", "timeml"], True),
        ("vague", ["--format", "i2b2"], False),
    ],
)
def test_without_a_corpus_the_rows_and_options_tell_of_vague(tmp_path, name, options, is_kept):
    said(("ab", "before"), ("bc", name)).to_csv(tmp_path / "in.csv", index=False)
    main(["enforce", str(tmp_path / "in.csv"), "-o", str(tmp_path / "out.csv"), *options])
    first, second = pd.read_csv(tmp_path / "out.csv").relation
    assert (first, second == "vague") == ("before", is_kept)


@pytest.mark.parametrize("gold", ["vague", "after"])
@pytest.mark.parametrize("name", ["vague", ""])
def test_with_a_corpus_its_labels_tell_of_vague(tmp_path, gold, name):
    note = {
        "id": "d",
        "text": "a b c",
        "mentions": [{"id": id, "start": 2 * n, "end": 2 * n + 1} for n, id in enumerate("abc")],
        "links": [
            {"source": "a", "target": "b", "relation": "before"},
            {"source": "a", "target": "c", "relation": gold},
        ],
    }
    (tmp_path / "gold.jsonl").write_text(json.dumps(note))
    corpus = tempre.read_corpus(tmp_path / "gold.jsonl", format="jsonl")
    enforced = tempre.make_consistent(said(("ab", "before"), ("bc", name)), corpus)
    assert (enforced.pairs.relation[1] == "vague") == (gold == "vague")


@pytest.mark.parametrize("weights", ["", "-probabilities"])
def test_unique_changes_nothing_for_a_classifier(weights):
    rng, answers = random.Random(0), []
    for source, target in combinations("abcdefgh", 2):
        before, after, equal, vague = odds = [rng.random() for _ in range(4)]
        chances = [each / sum(odds) for each in (before, after, 0, 0, equal, 0, vague)]
        ends = {"document": "d", "source": source, "target": target}
        answers.append(ends | prediction_row(chances, is_turned=False))
    table = prediction_table(answers)
    unique = partial(
        enforce_system, table, ENFORCED[f"unique{weights}"], Enforcement(), "start-points"
    )
    assert [] in table.relations.tolist()
    assert unique(has_vague=True)["predictions"].relations.tolist() == table.relations.tolist()
    assert [] not in unique()["predictions"].relations.tolist()

    variant = ENFORCED["unique-debiased"]
    kept = enforce_system(table, variant, Enforcement(), "start-points", has_vague=True)
    debiased = debias(table, "start-points").relations
    is_single = debiased.map(len) < 2
    assert kept["predictions"].relations[is_single].tolist() == debiased[is_single].tolist()


def test_a_pair_that_becomes_vague_is_counted_as_changed():
    pairs = said(("ab", ""), ("ac", ""), ("bc", "")).drop(columns="relation")
    gold = pairs.assign(relations=[[], ["before"], []], distance=0)
    before = pairs.assign(relations=[["before"], ["before"], []])
    counts = changes(gold, before, pairs.assign(relations=[[], [], []]))
    assert counts == {"changed": 2, "overruled": 2, "repaired": 1, "broken": 1, "lost": 0}


@pytest.mark.parametrize(
    ("questions", "chances", "kept"),
    [
        (POINT_NAMES, [[0.4, 0.6], [0.45, 0.55], [0.3, 0.7]], []),
        (POINT_NAMES, [[0.51, 0.49], [0.1, 0.9], [0.1, 0.9]], ["before"]),
        ([WHICH, *POINT_NAMES], [[0.3, 0.36, 0.34]], ["after"]),
    ],
)
def test_unique_changes_nothing_for_scored_answers(questions, chances, kept):
    reply = Reply("", logprobs=np.log(chances).tolist())
    exchange = Exchange(questions={name: name for name in questions}, reply=reply)
    table = predict([Transcript("d", [("a", "b")], [exchange])], scheme="start-points")
    variant = ENFORCED["unique-probabilities"]
    unique = enforce_system(table, variant, Enforcement(), "start-points", has_vague=True)
    assert unique["predictions"].relations.tolist() == table.relations.tolist() == [kept]


def test_a_file_in_a_corpus_format_keeps_its_vague_links(tmp_path):
    mentions = [{"id": id, "start": 2 * n, "end": 2 * n + 1} for n, id in enumerate("abc")]
    links = said(("ab", "before"), ("bc", "vague")).drop(columns="document").to_dict("records")
    note = {"id": "d", "text": "a b c", "mentions": mentions, "links": links}
    (tmp_path / "in.jsonl").write_text(json.dumps(note))
    assert tempre.make_consistent(tmp_path / "in.jsonl").pairs.relation.tolist() == [
        "before",
        "vague",
    ]


def test_timeml_has_vague_even_where_its_gold_omits_it(tmp_path):
    (tmp_path / "a.tml").write_text(TIMEML)
    corpus = tempre.read_corpus(tmp_path, format="timeml")
    rows = corpus.pairs().assign(relation=["before", "none", "none"])
    assert tempre.make_consistent(rows, corpus).pairs.relation.tolist().count("vague") == 2


def test_overlap_speaks_for_the_same_relations_with_and_without_scores():
    for kinds in ([], [Relation.INCLUDES], [Relation.INCLUDES, Relation.SIMULTANEOUS]):
        of_answers = score_answers([Label.OVERLAP, *kinds], Enforcement())
        of_scores = spread_scores({Label.OVERLAP: 0.9} | dict.fromkeys(kinds, 0.5))
        meant = {*(kinds or meanings(Label.OVERLAP))}
        assert {each for each, score in of_answers.items() if score == 1} == meant
        assert {each: score for each, score in of_scores.items() if score} == dict.fromkeys(
            meant, 0.9
        )
