import random
from itertools import combinations, product

import brute
import pandas as pd
import pytest

from tempre.config import Dataset
from tempre.config.reserved_names import FIXED_BASELINES
from tempre.core.relations import TRANSITIVE, Label, Relation, meanings, relate
from tempre.core.tables import PAIR, prediction_table, read_table, write_table
from tempre.core.timelines import realise
from tempre.corpora import read_corpus
from tempre.evaluation import Scorer, link_arrays
from tempre.evaluation.baselines import fall_back, predict_baseline
from tempre.evaluation.consistency import consistency, examine
from tempre.evaluation.enforcement_effect import changes, spread
from tempre.evaluation.gold_consistency import gold_consistency
from tempre.pairs.tables import gold_table

B, A, INC, II, S = Relation


def said(*rows):
    keys = ("source", "target", "relations")
    return prediction_table({"document": "d", **dict(zip(keys, row, strict=True))} for row in rows)


def gold(*labels, distances=None):
    rows = [
        ("d", "a", f"m{n}", each, distances[n] if distances else n, n % 2 == 0)
        for n, each in enumerate(labels)
    ]
    table = pd.DataFrame(rows, columns=[*PAIR, "labels", "distance", "in_text_order"])
    return with_spans(table).assign(relations=table.labels, order=table.index)


def with_spans(table):
    return table.assign(source_span=table.source, target_span=table.target)


def evaluate(gold, predictions):
    return Scorer(gold).evaluate(predictions, with_spans(predictions).assign(distance=0))


def test_the_composition_table():
    def allowed(first, second):
        return {third for third in Relation if (first, second, third) in TRANSITIVE}

    assert len(TRANSITIVE) == 49
    assert allowed(B, B) == {B}
    assert allowed(B, INC) == {B, INC}
    assert allowed(II, A) == {A, II}
    assert allowed(B, A) == allowed(INC, II) == set(Relation)
    assert all(allowed(S, each) == {each} for each in Relation)
    assert [each.inverse for each in Relation] == [A, B, II, INC, S]


def test_scores_of_a_worked_example():
    labels = gold(["before"], ["overlap"], ["overlap"], ["after"], ["before"])
    predictions = said(
        ("a", "m0", [B, A]),
        ("a", "m1", [INC, S]),  # one triple
        ("a", "m2", []),
        ("a", "m3", [B]),
        ("a", "not gold", [B]),  # not scored, while m4 was not asked and costs recall
    )
    assert evaluate(labels, predictions)["scores"] == pytest.approx(
        {
            "precision": 2 / 4,
            "recall": 2 / 5,
            "f1": 4 / 9,
            "macro_f1": (1 / 2 + 0 + 2 / 3) / 3,
            "strict_f1": 2 * 1 / (3 + 5),
            "awareness_precision": 2 / 5,
            "awareness_recall": 2 / 5,
            "awareness_f1": 2 / 5,
        }
    )


def test_saying_nothing_scores_zero_and_has_no_transitivity(tmp_path):
    write_table(said(("a", "m0", [])), tmp_path / "t")
    result = evaluate(gold(["before"]), read_table(tmp_path / "t"))
    assert set(result["scores"].values()) == {0}
    assert result["consistency"] == {
        **{"uniqueness": 0, "none": 1, "several": 0, "triangles": 0},
        **{"transitivity": None, "transitivity_any": None, "timelines": 1, "undecided": 0},
    }


def test_fallback_fills_only_the_pairs_without_a_yes():
    predictions = said(("a", "m0", []), ("a", "m1", []), ("a", "m2", [S]))
    filled = fall_back(gold(*[["before"]] * 3), predictions)
    assert filled["relations"].tolist() == [[B], [A], [S]]


@pytest.mark.parametrize("seed", range(15))
def test_transitivity_against_a_search_over_intervals(seed, monkeypatch):
    monkeypatch.setattr(link_arrays, "CHUNK", 1 + seed)
    rng = random.Random(seed)
    rows = [
        (*rng.sample(pair, 2), rng.sample(list(Relation), rng.choice([0, 1, 1, 1, 2])))
        for pair in combinations("abcdef", 2)
        if rng.random() < 0.9
    ]
    worlds = [
        dict(zip(range(3), each, strict=True))
        for each in product(combinations(range(6), 2), repeat=3)
    ]
    every, some = [], []
    for corners in combinations("abcdef", 3):
        sides = [row for row in rows if {row[0], row[1]} <= set(corners) and row[2]]
        if len(sides) == 3:
            ends = [(corners.index(source), corners.index(target)) for source, target, _ in sides]
            possible = {tuple(relate(world[i], world[j]) for i, j in ends) for world in worlds}
            holds = [each in possible for each in product(*(side[2] for side in sides))]
            every.append(all(holds))
            some.append(any(holds))

    found = consistency(said(*rows))
    assert found["triangles"] == len(every) > 0
    assert found["transitivity"] == pytest.approx(sum(every) / len(every))
    assert found["transitivity_any"] == pytest.approx(sum(some) / len(some))


def test_timelines_against_every_way_in_which_four_intervals_can_lie():
    rng, possible, every = random.Random(0), 0, brute.WORLDS["intervals"](4)
    for _ in range(150):
        pairs = rng.sample(list(combinations(range(4), 2)), rng.randint(4, 5))
        labelling = {tuple(rng.sample(pair, 2)): rng.choice(list(Relation)) for pair in pairs}
        found = consistency(said(*((*map(str, pair), [each]) for pair, each in labelling.items())))
        assert found["timelines"] == any(labelling.items() <= world.items() for world in every)
        possible += found["timelines"]
    assert 15 < possible < 135


def test_a_predicted_overlap_may_be_any_of_its_three_relations():
    found = consistency(said(("a", "b", ["overlap"]), ("b", "c", ["overlap"]), ("a", "c", [B])))
    assert (found["uniqueness"], found["transitivity"], found["undecided"]) == (1, 1, 1)


def test_triangles_do_not_span_documents():
    table = said(("a", "b", [B]), ("b", "c", [B]), ("a", "c", [B]))
    assert consistency(table)["triangles"] == 1
    assert consistency(table.assign(document=["x", "x", "y"]))["triangles"] == 0


def test_consistency_is_the_same_when_the_documents_are_taken_in_parts(monkeypatch):
    rng, names = random.Random(0), [*Relation, Label.OVERLAP, Label.OVERLAP]
    rows = [
        (str(number), *pair, rng.sample(names, rng.choice([0, *[1] * 20, 2])))
        for number in range(200)
        for pair in rng.sample([*combinations("abcde", 2)], rng.randint(1, 7))
    ]
    table = pd.DataFrame(rng.sample(rows, len(rows)), columns=[*PAIR, "relations"])
    whole = examine(table)
    assert whole[1] and 0 < whole[0]["timelines"] < 1
    monkeypatch.setitem(examine.__globals__, "ROWS_AT_ONCE", 30)
    assert examine(table) == whole


def test_a_timeline_needs_more_than_transitive_triangles():
    chain = [("a", "b", [B]), ("b", "c", [B]), ("c", "d", [B])]
    endings = {"open": [], "fits": [A], "cycle": [B], "several": [A, INC]}
    table = pd.concat(said(*chain, ("d", "a", r)).assign(document=n) for n, r in endings.items())
    found = consistency(table)
    assert (found["triangles"], found["timelines"]) == (0, 2 / 4)


@pytest.mark.parametrize(
    ("labels", "transitivity", "timelines"),
    [
        ({"ab": "before", "bc": "before", "ac": "overlap"}, 0, 0),
        ({"ab": "overlap", "bc": "overlap", "ac": "before"}, 1, 1),
        ({"ab": "before", "bc": "before", "cd": "before", "ad": "overlap"}, None, 0),
        ({"ab": "before overlap"}, None, 0),
        ({"ab": "includes", "bc": "includes", "ac": "is_included"}, 0, 0),
        ({"ab": "before", "bc": "before", "ac": ""}, None, 1),
    ],
)
def test_the_consistency_of_gold_labels(labels, transitivity, timelines):
    rows = [("d", *pair, names.split()) for pair, names in labels.items()]
    found = gold_consistency(pd.DataFrame(rows, columns=[*PAIR, "relations"]), time_limit=60)
    assert (found["transitivity"], found["timelines"]) == (transitivity, timelines)
    assert found["undecided"] == 0


def test_the_search_for_a_gold_timeline_agrees_with_trying_every_reading():
    rng, rows = random.Random(0), []
    for number in range(10_000):
        for pair in rng.sample([*combinations("abcde", 2)], rng.randint(7, 10)):
            (name,) = rng.choices([*Relation, Label.OVERLAP], [3, 3, 2, 2, 1, 6])
            rows.append((str(number), *pair, [name]))
    table = pd.DataFrame(rows, columns=[*PAIR, "relations"])
    _, undecided = examine(table)
    outcomes = []
    for _, own in table[table.document.isin(undecided[:120])].groupby("document"):
        pairs = [*zip(own.source, own.target, strict=True)]
        readings = product(*(meanings(name) for (name,) in own.relations))
        outcomes.append(any(realise(dict(zip(pairs, each, strict=True))) for each in readings))
        found = gold_consistency(own, time_limit=60)
        assert (found["timelines"], found["undecided"]) == (outcomes[-1], 0)
    assert min(outcomes.count(True), outcomes.count(False)) >= 3


def test_gold_stays_undecided_when_the_time_for_its_search_runs_out():
    labels = {"ab": "overlap", "bc": "overlap", "ac": "before"}
    rows = [("d", *pair, [name]) for pair, name in labels.items()]
    found = gold_consistency(pd.DataFrame(rows, columns=[*PAIR, "relations"]), time_limit=1e-9)
    assert (found["timelines"], found["undecided"]) == (0, 1)


def test_what_enforcement_changed():
    was = [[B], [B], [A], [], [B, A], [B, A], [INC]]
    now = [[B], [A], [B], [B], [B], [A], [S]]
    labels = gold(*[["before"]] * 6, ["overlap"])
    before, after = (said(*(("a", f"m{n}", r) for n, r in enumerate(x))) for x in (was, now))
    expected = {"changed": 6, "overruled": 3, "repaired": 3, "broken": 1, "lost": 1}
    assert changes(labels, before, after) == expected


def test_the_spread_over_seeds():
    seeds = [said(("a", "m0", [r])).assign(seed=seed) for seed, r in enumerate([A, B])]
    assert spread(gold(["before"]), pd.concat(seeds)) == {"f1_min": 0, "f1_max": 1}
    assert spread(gold(["before"]), seeds[0]) == {}


@pytest.mark.parametrize(
    ("distances", "sizes"),
    [
        (list(range(100)), [10] * 10),
        ([1] * 55 + list(range(2, 47)), [55, 5, 10, 10, 10, 10]),
        ([7], [1]),
    ],
)
def test_distance_bins_are_even_and_keep_ties_together(distances, sizes):
    labels = gold(*[["before"]] * len(distances), distances=distances)
    bins = evaluate(labels, said(("a", "m0", [B])))["distance"]
    assert [each["count"] for each in bins] == sizes
    assert [each["recall"] for each in bins] == [1 / sizes[0]] + [0] * (len(sizes) - 1)


@pytest.mark.parametrize(
    ("split", "expected"), [("test", [0.2811, 0.5001, 0.6521]), ("train", [0.2719, 0.5005, 0.6582])]
)
def test_the_baselines_on_e3c(e3c, split, expected):
    pairs = gold_table(read_corpus(Dataset(format="e3c", split=split), e3c).documents)
    found = [
        evaluate(pairs, predict_baseline(name, pairs, pairs))["scores"]["f1"]
        for name in FIXED_BASELINES
    ]
    assert [round(f1, 4) for f1 in found] == expected
