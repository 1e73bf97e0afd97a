"""Slow, plain answers that share no code with the search."""

from functools import cache
from itertools import combinations, permutations, product

NAMES = ["before", "after", "includes", "is_included", "simultaneous"]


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


@cache
def _possible(sides):
    return {tuple(world[side] for side in sides) for world in worlds(3)}


def is_transitive(labelling):
    for corners in combinations(sorted({m for pair in labelling for m in pair}), 3):
        own = [pair for pair in permutations(corners, 2) if pair in labelling]
        sides = tuple((corners.index(i), corners.index(j)) for i, j in own)
        if len(own) == 3 and tuple(labelling[pair] for pair in own) not in _possible(sides):
            return False
    return True


def best_objective(scores, method):
    """`scores` has a score for each name, for pairs of mentions numbered from 0."""

    def objective(labelling):
        return sum(own[labelling[pair]] for pair, own in scores.items())

    if method == "timeline":
        return max(map(objective, worlds(max(map(max, scores)) + 1)))
    every = (dict(zip(scores, names, strict=True)) for names in product(NAMES, repeat=len(scores)))
    return objective(next(filter(is_transitive, sorted(every, key=objective, reverse=True))))


def check_intervals(pairs):
    """Each mention has one interval, and every relation can be read back from them."""
    intervals = {}
    for row in pairs.itertuples():
        source, target = (
            (row.source_begin, row.source_finish),
            (row.target_begin, row.target_finish),
        )
        assert intervals.setdefault((row.document, row.source), source) == source
        assert intervals.setdefault((row.document, row.target), target) == target
        assert read_back(*source, *target) == row.relation
    assert intervals
