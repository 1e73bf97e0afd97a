"""Reading replies that have a line for each pair or mention."""

import random

import pytest

from tempre.backends.interface import Reply
from tempre.core.relations import Relation
from tempre.zeroshot.line_answers import Listing, finished_lines, read_lines, verdict_on
from tempre.zeroshot.yes_no_answers import Answer

WORDS = {"e1": "fever", "e2": "3 days after surgery", "t3": "May 2, 2010", "e12": "rash; itch"}


def listing(kind, scheme="intervals"):
    return Listing(kind, scheme, {tag: tag for tag in WORDS}, WORDS, [])


def verdict(text, kind="graph", scheme="intervals", pair=("e1", "e2")):
    asked = listing(kind, scheme)
    return verdict_on(*pair, read_lines(text, asked), asked)


@pytest.mark.parametrize(
    "text",
    [
        "e1 e2 before",
        "E1 E2 BEFORE.",
        "3. e1 e2: before",
        "- **e1, e2**: before",
        "(e1, e2) -> before",
        "| e1 | e2 | before |",
        "e1 before e2",
        "e1 is before e2",
        "e2 e1 after",
        "e2 happened after e1",
        "e1 e2 before (it began after admission)",
        "e1 e2 before because e2 is simultaneous with t3",
        "<e1>fever</e1> <e2>3 days after surgery</e2> before",
        "e1 (fever) e2 (3 days after surgery) before",
        '[{"source": "e1", "target": "e2", "relation": "before"}, {"source": "e1"}]',
        "```\r\ne1\te2   before\r\n```",
        "e1 t3 after; e1 e2 before",
        "e1 e2 before\ne1 e2 before\ne2 e1 after",
        "e1 after e2\n\n**Relations:**\ne1 e2 before",
    ],
)
def test_a_pair_in_the_forms_that_models_write(text):
    assert verdict(text) is Relation.BEFORE
    assert verdict(text, pair=("e2", "e1")) is Relation.AFTER


@pytest.mark.parametrize(
    "text",
    [
        "e1 e2",
        "e1 e2 relation",
        "e1 e2 not before",
        "e1 e2 before or after",
        "e1 e2 before (or after)",
        "e1 e2 before - or after",
        "e1 e2 before; or after",
        '{"target": "e1", "source": "e2", "relation": "before"}',
        "e1 e2 before/after",
        "e1 e2 before?",
        "e12 e2 before",
        "e1 t3 e2 before",
        "e1 (fever) e2 (3 days after surgery)",
        "e1 e2 before\ne1 e2 after",
        "e1 e2 before\ne2 e1 before",
        "e1 e2 overlap",
    ],
)
def test_a_line_that_leaves_doubt_gives_no_relation(text):
    assert verdict(text) is None


def test_each_scheme_has_its_own_words():
    for text in ("e1 e2 is_included", "e1 is included in e2", "e1 during e2", "e2 contains e1"):
        assert verdict(text) is Relation.IS_INCLUDED
        assert verdict(text, scheme="start-points") is None
    assert verdict("e1 e2 equal", scheme="start-points") is Relation.SIMULTANEOUS
    assert verdict("e1 e2 vague", scheme="start-points") is Answer.UNCERTAIN


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("e2: 3, 5", (3, 5)),
        ("2. **E2**: 3 - 5", (3, 5)),
        ("e2: 3-5", (3, 5)),
        ("e2: [3.5, 5]", (3.5, 5)),
        ("e2: start 3, end 5", (3, 5)),
        ("e2: -3, -1", (-3, -1)),
        ("e2: \N{MINUS SIGN}3 to 1", (-3, 1)),
        ("| e2 | 3 | 5 |", (3, 5)),
        ("e2 (3 days after surgery): 7, 8", (7, 8)),
        ("e2: 7, 8 (after 2 days)", (7, 8)),
        ('{"tag": "e2", "start": 3, "end": 5}', (3, 5)),
        ("e2: start 3; end 5", (3, 5)),
        ("e1: 1; 2; e2: 3; 5;", (3, 5)),
        ("e2: 4", (4, 4)),
        ('"e2": 4,', (4, 4)),
        ("e2: 3 (start), 5 (end)", None),
        ("e2: 3 (day 1) - 9 (day 7)", None),
        ("e2: 3 - ongoing", None),
        ('{"id": "e2", "start": 3,\n"end": 5}', None),
        ('"e2": [3,\n5]', None),
        ("e2: 5, 3", None),
        ("e2: 3, 5, 7", None),
        ("e2: 2010-05-02", None),
        ("e2: 3 days after surgery", None),
        ("e2 (3 days after surgery)", None),
        ("e2: 3, 5\ne2: 3, 6", None),
    ],
)
def test_a_place_on_the_axis(text, place):
    assert read_lines(text, listing("axis")).get("e2") == place


def test_start_points_are_compared_without_their_ends():
    text = "e1: 1, 9\ne2: 2, 3\ne12 (rash; itch): 1, 2"
    assert verdict(text, "axis") is Relation.INCLUDES
    assert verdict(text, "axis", "start-points") is Relation.BEFORE
    assert verdict(text, "axis", "start-points", ("e1", "e12")) is Relation.SIMULTANEOUS
    assert verdict(text, "axis", pair=("e1", "t3")) is None


def test_the_last_line_of_a_reply_that_was_cut_off_is_not_read():
    text = "e1: 1, 2\ne2: 1, 1"
    assert finished_lines(Reply(text)) == text
    assert finished_lines(Reply(text, "length")) == "e1: 1, 2"


@pytest.mark.parametrize("kind", ["graph", "axis"])
def test_any_text_is_read_without_an_error(kind):
    draw = random.Random(0)
    parts = [*WORDS, *WORDS.values(), *Relation, *"\n\n ,:;-|()[]<>/.*?", "1", "20", "is", "to"]
    read = 0
    for _ in range(3000):
        text = " ".join(draw.choices(parts, k=draw.randint(1, 5)))
        for value in read_lines(text, listing(kind)).values():
            read += 1
            assert value in Relation.__members__.values() or value[0] <= value[1]
    assert read
