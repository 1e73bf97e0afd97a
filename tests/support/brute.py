"""Slow, plain answers that share no code with the search."""

from functools import cache
from itertools import combinations, permutations, product
from math import inf

NAMES = ["before", "after", "includes", "is_included", "simultaneous"]
POINT_NAMES = ["before", "after", "simultaneous"]


def read_back(b1, f1, b2, f2):
    """The definitions, as the paper's questions put them."""
    assert b1 < f1 and b2 < f2
    same = (b1, f1) == (b2, f2)
    holds = {
        "before": b1 < b2 and f1 < f2,
        "after": b1 > b2 and f1 > f2,
        "includes": b1 <= b2 and f1 >= f2 and not same,
        "is_included": b1 >= b2 and f1 <= f2 and not same,
        "simultaneous": same,
    }
    (name,) = (name for name in NAMES if holds[name])
    return name


@cache
def worlds(count):
    """Every way in which so many intervals can lie, ties at one end included."""
    ranks = [r for r in product(range(count), repeat=count) if max(r) + 1 == len(set(r))]
    pairs = list(permutations(range(count), 2))
    found = {
        tuple(read_back(b[i], count + f[i], b[j], count + f[j]) for i, j in pairs)
        for b, f in product(ranks, repeat=2)
    }
    return [dict(zip(pairs, world, strict=True)) for world in sorted(found)]


def compare(first, second):
    return "before" if first < second else "after" if first > second else "simultaneous"


@cache
def point_worlds(count):
    """Every way in which so many points can lie."""
    ranks = [r for r in product(range(count), repeat=count) if max(r) + 1 == len(set(r))]
    return [{(i, j): compare(r[i], r[j]) for i, j in permutations(range(count), 2)} for r in ranks]


WORLDS = {"intervals": worlds, "start-points": point_worlds}


@cache
def _possible(sides, scheme):
    return {tuple(world[side] for side in sides) for world in WORLDS[scheme](3)}


def without_vague(labelling):
    return {pair: name for pair, name in labelling.items() if name != "vague"}


def is_transitive(labelling, scheme="intervals"):
    for corners in combinations(sorted({m for pair in labelling for m in pair}), 3):
        own = [pair for pair in permutations(corners, 2) if pair in labelling]
        sides = tuple((corners.index(i), corners.index(j)) for i, j in own)
        if len(own) == 3 and tuple(labelling[pair] for pair in own) not in _possible(sides, scheme):
            return False
    return True


def best_objective(scores, method, scheme="intervals"):
    """`scores` has a score for each name, for pairs of mentions numbered from 0."""

    def objective(labelling):
        return sum(own[labelling[pair]] for pair, own in scores.items())

    def or_vague(world):
        return sum(max(own[world[pair]], own.get("vague", -inf)) for pair, own in scores.items())

    if method == "timeline":
        return max(map(or_vague, WORLDS[scheme](max(map(max, scores)) + 1)))
    names = NAMES if scheme == "intervals" else POINT_NAMES
    names = [*names, "vague"] if any("vague" in own for own in scores.values()) else names
    every = (dict(zip(scores, each, strict=True)) for each in product(names, repeat=len(scores)))
    ranked = sorted(every, key=objective, reverse=True)
    return objective(next(each for each in ranked if is_transitive(without_vague(each), scheme)))


def check_intervals(pairs, may_be_vague=False):
    """Each mention has one interval, and every relation can be read back from them."""
    intervals = {}
    for row in pairs.itertuples():
        source, target = (
            (row.source_begin, row.source_finish),
            (row.target_begin, row.target_finish),
        )
        assert intervals.setdefault((row.document, row.source), source) == source
        assert intervals.setdefault((row.document, row.target), target) == target
        relation = read_back(*source, *target)
        assert row.relation == relation or (may_be_vague and row.relation == "vague")
    assert intervals


def check_points(pairs, may_be_vague=False):
    """Each mention has one beginning and no finish, and every relation can be read back."""
    points = {}
    for row in pairs.itertuples():
        assert points.setdefault((row.document, row.source), row.source_begin) == row.source_begin
        assert points.setdefault((row.document, row.target), row.target_begin) == row.target_begin
        relation = compare(row.source_begin, row.target_begin)
        assert row.relation == relation or (may_be_vague and row.relation == "vague")
    assert points
    assert pairs[["source_finish", "target_finish"]].isna().all(axis=None)
