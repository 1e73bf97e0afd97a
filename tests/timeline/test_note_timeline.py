"""One note's timeline from given answers: the dates hold, and each mention gets its days."""

import random
from datetime import date, timedelta
from itertools import combinations, permutations

import pytest
from standins import marked

from tempre.config.enforce import Solving
from tempre.core.relations import READINGS, Relation, meanings, relate
from tempre.pairs.nearby import near_pairs
from tempre.timeline.note_timeline import make_timeline
from tempre.timeline.picture import draw_timeline

CHOICES = [*Relation, None]


def timeline(text, *answers, has_vague=False):
    """Each answer is a source's number, a relation, a target's number and its probability."""
    scores = {}
    for source, name, target, chance in answers:
        said = meanings(READINGS[name]) if name in READINGS else [None]
        scores[f"m{source}", f"m{target}"] = {
            each: chance if each in said else (1 - chance) / 5 for each in CHOICES
        }
    return make_timeline(marked("a", text), scores, "English", Solving(), has_vague)


def days(found, number):
    place = found.places[f"m{number}"]
    return str(place.earliest), str(place.latest)


@pytest.mark.parametrize("said", ["before", "overlap", "vague"])
def test_a_later_date_is_never_placed_before_an_earlier_one(said):
    found = timeline("{3 March 2021} or {2015}", (0, said, 1, 1.0), has_vague=True)
    assert found.relations == {("m0", "m1"): Relation.AFTER}
    assert [found.places[id].rank for id in ("m0", "m1")] == [2, 1]


def test_dates_that_are_no_pair_overrule_the_least_likely_answer_between_them():
    answers = (0, "before", 1, 0.9), (1, "before", 2, 0.6), (2, "before", 3, 0.9)
    found = timeline("{3 March 2021} [fever] [rash] {2015}", *answers)
    assert [each for _, each in sorted(found.relations.items())] == ["before", "after", "before"]
    assert (days(found, 1), days(found, 2)) == (("2021-03-03", "None"), ("None", "2015-12-31"))
    assert found.places["m1"].confidence == pytest.approx((0.9 + 0.08) / 2)


def test_nothing_lies_within_two_years():
    found = timeline("{2015} [gout] {2021}", (0, "includes", 1, 0.7), (1, "is_included", 2, 0.8))
    assert days(found, 1) == ("2021-01-01", "2021-12-31")


@pytest.mark.parametrize("said", ["simultaneous", "overlap"])
def test_events_at_the_same_year_keep_their_order(said):
    answers = (0, said, 1, 0.9), (1, "before", 2, 0.6), (2, said, 3, 0.9)
    found = timeline("In {2015} [fever], then [rash] in {2015}", *answers)
    assert found.relations["m1", "m2"] is Relation.BEFORE
    assert days(found, 1) == days(found, 2) == ("2015-01-01", "2015-12-31")


def test_events_that_only_overlap_share_their_rank_and_their_date():
    found = timeline(
        "In {May 2014} [fever], [rash]", (0, "overlap", 1, 0.9), (1, "overlap", 2, 0.9)
    )
    assert days(found, 2) == ("2014-05-01", "2014-05-31")
    assert found.places["m1"].rank == found.places["m2"].rank


@pytest.mark.parametrize("said", ["simultaneous", "is_included", "overlap"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[gout] since {2015}", ("2015-01-01", "None")),
        ("[gout] {before March 2020}", ("None", "2020-03-31")),
        ("[gout] on {03/04/2021}", ("2021-03-04", "2021-04-03")),
        ("[gout] from {2010} to {2012}", ("2010-01-01", "2012-12-31")),
        ("[gout] on {3 March}", ("None", "None")),
    ],
)
def test_an_event_gets_only_the_days_that_its_date_gives(said, text, expected):
    answers = [(0, said, 1 + number, 0.9) for number in range(text.count("{"))]
    assert days(timeline(text, *answers), 0) == expected


def test_a_year_includes_its_first_month_and_its_last_day():
    answers = (0, "before", 1, 1.0), (0, "before", 2, 1.0)
    found = timeline("{2015}; {January 2015}; {31 December 2015}", *answers)
    assert {*found.relations.values()} == {Relation.INCLUDES}


@pytest.mark.parametrize("seed", range(40))
def test_the_dates_hold_whatever_the_answers_and_however_little_time_the_solver_has(seed):
    rng = random.Random(seed)
    forms = ["%Y", "%B %Y", "%d %B %Y", "late %B %Y", "since %Y", "until %B %Y", "%d/%m/%Y"]
    dated = [f"{{{date(2014, 1, 1) + timedelta(rng.randrange(900)):{each}}}}" for each in forms]
    note = marked("a", "; ".join(rng.sample(dated + ["[event]"] * 9, 12)))
    pairs = rng.sample([*combinations((each.id for each in note.mentions), 2)], 24)
    answers = {pair: {each: rng.random() ** 3 for each in CHOICES} for pair in pairs}
    solving = Solving(time_limit=rng.choice([1e-6, 1]))
    found = make_timeline(note, answers, "English", solving, has_vague=seed % 2)

    assert found.relations.keys() == answers.keys() and len(found.dates) >= 3
    for (i, j), relation in found.relations.items():
        assert relation in (None, relate(found.places[i].interval, found.places[j].interval))
    for id, written in found.dates.items():
        assert (found.places[id].earliest, found.places[id].latest) == written[:2]
    for first, second in permutations(found.places.values(), 2):
        if first.latest and second.earliest and first.latest < second.earliest:
            assert first.interval[1] < second.interval[0] and first.rank < second.rank
    for place in found.places.values():
        assert place.interval[0] < place.interval[1]
        assert (place.earliest or date.min) <= (place.latest or date.max)


@pytest.mark.parametrize("seed", range(20))
def test_true_answers_are_kept_and_the_true_days_lie_within_the_bounds(seed):
    rng, start = random.Random(seed), date(2020, 1, 1)
    true = [(day, day + 0.99) for day in rng.sample(range(30), 3)]
    words = [f"{{{start + timedelta(day)}}}" for day, _ in true] + ["[event]"] * 6
    true += [tuple(sorted(rng.uniform(0, 30) for _ in range(2))) for _ in range(6)]
    pairs = rng.sample([*combinations(range(9), 2)], 20)
    answers = [(i, relate(true[i], true[j]), j, 0.9) for i, j in pairs]
    found = timeline("; ".join(words), *answers)
    assert found.relations == {(f"m{i}", f"m{j}"): said for i, said, j, _ in answers}
    for number, ends in enumerate(true):
        begin, finish = (start + timedelta(int(end)) for end in ends)
        place = found.places[f"m{number}"]
        assert (place.earliest or begin) <= begin and finish <= (place.latest or finish)


def test_what_precedes_only_a_late_mention_is_not_drawn_at_the_start():
    chain = [(i, "before", j, 1.0) for i, j in ((0, 1), (1, 2), (2, 3), (4, 5), (5, 3))]
    places = timeline("[a] [b] [c] [d] [x] [y]", *chain).places
    assert [place.rank for place in places.values()] == [1, 2, 3, 4, 2, 3]


def test_the_picture_is_no_medical_record_and_has_no_bar_for_a_vague_mention():
    answers = (0, "vague", 1, 1.0), (1, "before", 2, 1.0)
    (axes,) = draw_timeline(timeline("[Gout]. [Fever], [rash].", *answers, has_vague=True)).axes
    names = [label.get_text() for label in axes.get_yticklabels()]
    assert (names, len(axes.patches)) == (["Fever (m1)", "rash (m2)", "Gout (m0), time unknown"], 2)
    assert "research result and not a medical record" in axes.get_title("left")


def test_a_classifier_orders_mentions_two_sentences_apart_and_neighbours_at_any_distance():
    note = marked("a", "A [fever]. A [rash]. A [cough]. A [fall]. Well. Well. Well. A [fit].")
    pairs = {pair.source.id[1] + pair.target.id[1] for pair in near_pairs(note, "English")}
    assert pairs == {"01", "02", "12", "13", "23", "34"}
