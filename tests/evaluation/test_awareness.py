"""Temporal awareness. The expected counts are what TempEval-3's scorer gives for the same links."""

import random
from itertools import product

import pytest
from notes import command, save

from tempre.evaluation.awareness import AwarenessScorer
from tempre.evaluation.point_chains import Chains

FIVE = ["BEFORE", "AFTER", "INCLUDES", "IS_INCLUDED", "SIMULTANEOUS"]
TOUCHING = ["IBEFORE", "IAFTER", "BEGINS", "BEGUN_BY", "ENDS", "ENDED_BY"]
ALL = [*FIVE, *TOUCHING, "IDENTITY", "DURING", "DURING_INV", "VAGUE"]


def links(text):
    return [(a, b, type) for a, type, b in map(str.split, filter(None, text.split(",")))]


def counts(gold, said):
    (found,) = AwarenessScorer({"d": gold}).counts({"d": said})
    return found


CASES = {
    "a link that comes first counts, though later ones imply it": (
        "a BEFORE c",
        "a BEFORE c, a BEFORE b, b BEFORE c",
        (1, 3, 1, 1),
    ),
    "one that comes last does not": (
        "a BEFORE c",
        "a BEFORE b, b BEFORE c, a BEFORE c",
        (0, 2, 1, 1),
    ),
    "a contradiction counts, and again in the other direction": (
        "a BEFORE b",
        "a AFTER b, a BEFORE b, a BEFORE b, b AFTER a",
        (2, 3, 1, 1),
    ),
    "the finer types stay apart": (
        "a IBEFORE b, c ENDS d",
        "a BEFORE b, c IS_INCLUDED d",
        (0, 2, 0, 2),
    ),
    "during and identity are simultaneous": (
        "a DURING b, c IDENTITY d",
        "b SIMULTANEOUS a, c DURING_INV d",
        (2, 2, 2, 2),
    ),
    "begins is not inferred": ("a BEGINS b, b BEGINS c", "a BEGINS c", (0, 1, 0, 2)),
    "though its inverse is": ("a BEGINS b, b BEGINS c", "c BEGUN_BY a", (1, 1, 0, 2)),
    "a chain that grows backwards loses its order": (
        "c BEFORE d, b BEFORE c, a BEFORE b, z BEFORE a",
        "a BEFORE z",
        (1, 1, 0, 4),
    ),
    "vague and a link to itself count": (
        "a VAGUE b, c BEFORE d",
        "b VAGUE a, c BEFORE c, c VAGUE d",
        (1, 3, 1, 2),
    ),
    "silence": ("a BEFORE b", "", (0, 0, 0, 1)),
}


@pytest.mark.parametrize("name", CASES)
def test_each_rule_of_the_scorer(name):
    gold, said, expected = CASES[name]
    assert counts(links(gold), links(said)) == expected


@pytest.mark.parametrize(
    ("gold", "said", "right"),
    [
        (
            "b BEGUN_BY a, c BEGUN_BY a, d IBEFORE c, e IAFTER c, f BEGINS c, g IBEFORE e",
            "c ENDED_BY g",
            0,
        ),
        ("c ENDS b, d ENDED_BY c, e IBEFORE d, f ENDS d, g INCLUDES e", "f IAFTER g", 1),
        ("b BEGINS a, d BEGUN_BY b, e IAFTER d, f BEGINS d, g IBEFORE e", "d ENDED_BY g", 1),
        ("b SIMULTANEOUS a, d BEGUN_BY a, e IAFTER b, f IAFTER d, g BEGUN_BY e", "f ENDS g", 1),
    ],
)
def test_what_follows_only_from_the_times_that_the_scorer_chooses(gold, said, right):
    assert counts(links(gold), links(said))[0] == right


def random_links(rng, mentions, types):
    """They bring in the mentions one by one, and then join known ones."""

    def pick(choices):
        return choices[int(rng.random() * len(choices))]

    names = [f"ei{number}" for number in range(mentions)]
    pairs = [(names[n], pick(names[max(0, n - 3) : n + 1])) for n in range(mentions)]
    pairs += [(pick(names), pick(names)) for _ in range(3 * mentions)]
    return [(*pair[:: pick([1, -1])], pick(types)) for pair in pairs]


def random_documents(types, mentions):
    rng = random.Random(0)
    return [[random_links(rng, mentions, types) for _ in "gs"] for _ in range(150)]


RANDOM = [
    (["BEFORE", "AFTER", "SIMULTANEOUS"], 15, (2745, 7080, 2782, 6989)),
    (FIVE, 15, (1766, 7969, 1766, 7920)),
    (TOUCHING, 15, (961, 8603, 961, 8605)),
    (["IS_INCLUDED", "BEGINS", "ENDS"], 15, (1187, 8363, 1245, 8300)),
    (ALL, 8, (648, 4401, 679, 4398)),
    (ALL, 25, (1488, 14254, 1505, 14240)),
]


@pytest.mark.parametrize(("types", "mentions", "expected"), RANDOM)
def test_random_documents(types, mentions, expected):
    found = [counts(gold, said) for gold, said in random_documents(types, mentions)]
    assert tuple(map(sum, zip(*found, strict=True))) == expected


def test_the_search_finds_exactly_the_paths_that_never_return_to_a_chain():
    rng, refused = random.Random(0), 0

    def has_path(start, end, passed=()):
        chain, time = places[start]
        if chain == places[end][0]:
            return time <= places[end][1]
        return any(
            has_path(b, end, (*passed, chain))
            for a, b in steps
            if places[a][0] == chain and places[a][1] >= time
            if places[b][0] not in (*passed, chain)
        )

    for _ in range(200):
        places = [(rng.randrange(5), rng.randrange(4)) for _ in range(12)]
        steps = [rng.sample(range(12), 2) for _ in range(10)]
        chains = Chains()
        for _ in range(5):
            chains.new_chain()
        for place in places:
            chains.add_point(*place)
        for step in steps:
            chains.add_step(*step)
        for pair in product(range(12), repeat=2):
            assert chains.leads(*pair) == has_path(*pair)
            refused += chains._closure.leads(*pair) and not has_path(*pair)
    assert refused > 100


def timeml(text, more=""):
    tlinks = "".join(
        f'<TLINK eventInstanceID="{a}" relatedToEventInstance="{b}" relType="{type}"/>'
        for a, b, type in links(text)
    )
    events = " ".join(f'<EVENT eid="e{id}">{id}</EVENT>' for id in "abcd")
    instances = "".join(f'<MAKEINSTANCE eiid="{id}" eventID="e{id}"/>' for id in "abcd")
    return f"<TimeML><TEXT>{events}</TEXT>{instances}{more}{tlinks}</TimeML>"


@pytest.fixture
def awareness(tmp_path, capsys):
    def run(gold, said, *more):
        for folder, documents in {"gold": gold, "own": said}.items():
            save(tmp_path / folder, {f"{n}.tml": each for n, each in enumerate(documents)})
        options = ["--corpus", tmp_path / "gold", "--format", "timeml", *more]
        own = command(capsys, "score", tmp_path / "own", *options)["systems"]["predictions"]
        return {name: value for name, value in own.items() if "awareness" in name}

    return run


def test_a_file_is_taken_in_its_order_and_a_pair_set_nearest_first(awareness):
    files = [timeml("a BEFORE c")], [timeml("a BEFORE c, a BEFORE b, b BEFORE c")]
    assert list(awareness(*files).values()) == [1 / 3, 1, 0.5] * 2
    assert list(awareness(*files, "--pairs", "candidates").values()) == [0, 1, 0]


def test_timeml_files_are_scored_as_written(awareness):
    """With finer types, a second instance, an undefined id, and a document without gold links."""
    again = '<MAKEINSTANCE eiid="a2" eventID="ea"/>'
    gold = [timeml("a IBEFORE b, a2 BEFORE c, x BEFORE d, c AFTER d", again), timeml("")]
    said = [timeml("a BEFORE b, a BEFORE c, x BEFORE d, d BEFORE c, b VAGUE d", again)]
    found = awareness(gold, [*said, timeml("a BEFORE b")])
    assert (found["five_awareness_precision"], found["five_awareness_recall"]) == (2 / 6, 2 / 4)
    assert (found["awareness_precision"], found["awareness_recall"]) == (3 / 4, 1)
