"""A document as a graph: mentions joined by pairs, each with a score for every relation."""

import heapq
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from tempre.config import Enforcement
from tempre.core.relations import Reading, Relation
from tempre.interchange.link_scores import spread_scores

Choice = Relation | None
"""What a pair can be given. None is vague, which constrains no other pair."""

Scores = Mapping[Choice, float]
Pairs = Mapping[tuple[str, str], Scores]
"""The scores of each pair of mention ids, which occurs once, in either direction."""

Edge = tuple[int, int]
"""Two mentions by number, the smaller first."""

Triangle = tuple[int, int, int]
Labelling = dict[Edge, Choice]
Shares = Mapping[Edge, Scores]
"""A labelling in fractions, which add up to 1 for each edge."""


class Graph:
    """A document's pairs as edges between numbered mentions, each with its ranked relations.

    The seed alone numbers the mentions and ranks equal scores.

    So neither the order of the rows nor the direction of a pair, which in some corpora gives the
    gold label away, can reach a solver. Vague loses a tie, as it does in a vote.
    """

    def __init__(self, pairs: Pairs, seed: str, relations: tuple[Choice, ...]) -> None:
        """Scores of other choices than the `relations` are ignored."""
        self.relations = relations
        rng = random.Random(seed)
        mentions = sorted({mention for pair in pairs for mention in pair})
        rng.shuffle(mentions)
        self.numbers = {mention: number for number, mention in enumerate(mentions)}

        turned: dict[Edge, Scores] = {}
        inverses = {choice: _inverse(choice) for choice in relations}
        for (source, target), scores in pairs.items():
            i, j = self.numbers[source], self.numbers[target]
            if i < j:
                turned[i, j] = scores
            else:
                turned[j, i] = {choice: scores[inverse] for choice, inverse in inverses.items()}

        self.choices: dict[Edge, Scores] = {}
        """The relations of each edge, the preferred one first."""
        for edge in sorted(turned):
            drawn, scores = rng.sample(relations, len(relations)), turned[edge]
            if None in inverses:
                drawn.sort(key=lambda each: each is None)
            drawn.sort(key=scores.__getitem__, reverse=True)
            self.choices[edge] = {relation: scores[relation] for relation in drawn}
        self.seed = rng.randrange(2**30)
        """The seed for a solver's own random draws."""

    def preferred(self, edges: Iterable[Edge]) -> Labelling:
        """Return the labelling that gives each of these edges its highest-scoring relation."""
        return {edge: next(iter(self.choices[edge])) for edge in edges}

    def relation(self, labelling: Labelling, source: str, target: str) -> Choice:
        """Return what a labelling says about two mention ids, from the source to the target."""
        i, j = self.numbers[source], self.numbers[target]
        return labelling[i, j] if i < j else _inverse(labelling[j, i])


def _inverse(choice: Choice) -> Choice:
    return choice and choice.inverse


def triangles(edges: Iterable[Edge], fill: bool) -> Iterator[Triangle]:
    """Yield each triangle of a graph once, by removing the mention with the fewest neighbours.

    With `fill`, a removed mention's neighbours are joined to one another. That makes the graph
    chordal: every longer cycle is cut into triangles, and is transitive if they are.
    """
    neighbours: dict[int, set[int]] = defaultdict(set)
    for i, j in edges:
        neighbours[i].add(j)
        neighbours[j].add(i)
    queue = sorted((len(others), mention) for mention, others in neighbours.items())
    while queue:
        degree, mention = heapq.heappop(queue)
        if mention not in neighbours or degree != len(neighbours[mention]):
            continue
        others = neighbours.pop(mention)
        for other in sorted(others):
            neighbours[other].remove(mention)
            if fill:
                neighbours[other] |= others - {other}
            heapq.heappush(queue, (len(neighbours[other]), other))
            for third in sorted(others & neighbours[other]):
                if other < third:
                    i, j, k = sorted((mention, other, third))
                    yield i, j, k


def sides(triangle: Triangle) -> list[Edge]:
    """Return the three edges of a triangle."""
    i, j, k = triangle
    return [(i, j), (i, k), (j, k)]


def score_answers(said: Iterable[Reading | None], settings: Enforcement) -> Scores:
    """Give each predicted relation the paper's high score, and every other its low one.

    To predict no relation is to predict vague.
    """
    spread = spread_scores(dict.fromkeys(filter(None, said), 1.0))
    high, low = settings.predicted_score, settings.other_score
    return {choice: high if is_predicted else low for choice, is_predicted in spread.items()}
