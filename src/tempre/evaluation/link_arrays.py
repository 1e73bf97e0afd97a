"""A table's relations as one graph in arrays, for corpora of hundreds of thousands of pairs."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tempre.core.relations import READINGS, TRANSITIVE, Label, Reading, meanings
from tempre.core.tables import find_pairs, map_lists

Numbers = NDArray[np.int64]

BITS = {reading: 1 << index for index, reading in enumerate(READINGS.values())}


def _readings_in(mask: int) -> list[Reading]:
    return [reading for reading, bit in BITS.items() if mask & bit]


SETS = [_readings_in(mask) for mask in range(1 << len(BITS))]
"""A set of readings is a number, with one bit for each."""

CHUNK = 2**16
"""The number of paths of two links that are held in memory at once."""


@cache
def as_mask(names: tuple[str, ...]) -> int:
    """Return the number that has a bit set for each of these relations."""
    return sum({BITS[READINGS[name]] for name in names})


def masks_of(table: pd.DataFrame) -> Numbers:
    """Return each row's `relations` as a bit mask."""
    return map_lists(as_mask, table["relations"], np.int64)


def masks_for(pairs: pd.DataFrame, predictions: pd.DataFrame) -> Numbers:
    """Return the set that is predicted for each pair, which is empty if the pair has no row."""
    return np.append(masks_of(predictions), 0)[find_pairs(pairs, predictions)]


def _possible() -> NDArray[np.bool_]:
    """Tabulate for any three readings whether some of their meanings form a transitive triangle."""
    triangles = product(map(meanings, BITS), repeat=3)
    holds = [not TRANSITIVE.isdisjoint(product(*sides)) for sides in triangles]
    return np.reshape(holds, [len(BITS)] * 3)


def _some(triangles: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Tabulate for any three sets whether one reading from each gives one of the `triangles`."""
    has = np.array([[reading in members for reading in BITS] for members in SETS], dtype=int)
    found = np.einsum("abc,ia,jb,kc->ijk", triangles.astype(int), has, has, has, optimize=True)
    return np.asarray(found > 0)


def _inverse_mask(readings: Iterable[Reading]) -> int:
    return as_mask(tuple(reading.inverse for reading in readings))


ANY_HOLDS = _some(_possible())
ALL_HOLD = ~_some(~_possible())
INVERSE = np.array([_inverse_mask(readings) for readings in SETS])
OVERLAP = BITS[Label.OVERLAP]


class LinkGraph:
    """The pairs that have a relation, as a graph with the mentions of all documents numbered."""

    def __init__(self, table: pd.DataFrame) -> None:
        masks = masks_of(table)
        self.sizes = np.bitwise_count(masks)
        """The number of relations in each row of the table."""
        documents, names = pd.factorize(table["document"])
        ids, self._ids = pd.factorize(pd.concat([table["source"], table["target"]]))
        ends, keys = pd.factorize(np.tile(documents, 2) * len(self._ids) + ids)
        self.documents: list[str] = list(names)
        self.document_of, self._id_of = np.divmod(keys, max(1, len(self._ids)))

        # Each link runs toward the busier mention, which keeps the paths through a hub few.
        source, target = ends.reshape(2, -1)[:, masks > 0]
        degrees = np.bincount(np.concatenate([source, target]), minlength=len(keys))
        rank = np.argsort(np.argsort(degrees, kind="stable"))
        turned = rank[source] > rank[target]
        source, target = np.where(turned, target, source), np.where(turned, source, target)
        order = np.argsort(source * len(keys) + target, kind="stable")
        self.source, self.target = source[order], target[order]
        self.rows, self._turned = np.flatnonzero(masks)[order], turned[order]
        self.masks = self.oriented(masks)

    def oriented(self, masks: Numbers) -> Numbers:
        """Turn a mask for each row of the table into one for each link, in the link's direction."""
        return np.where(self._turned, INVERSE[masks[self.rows]], masks[self.rows])

    def names(self, mentions: Iterable[int]) -> list[str]:
        """Return the ids of the mentions with these numbers."""
        return [str(self._ids[self._id_of[mention]]) for mention in mentions]

    def by_document(self) -> list[Numbers]:
        """Return the numbers of each document's links, in the order of `documents`."""
        documents = self.document_of[self.source]
        ends = np.bincount(documents, minlength=len(self.documents)).cumsum()
        return np.split(np.argsort(documents, kind="stable"), ends)[:-1]

    def triangles(self) -> Iterator[tuple[Numbers, Numbers, Numbers]]:
        """Yield each triangle once, in batches, as its links from i to j, j to k and i to k."""
        count = len(self.document_of)
        keys = self.source * count + self.target
        first_out = np.searchsorted(self.source, np.arange(count + 1))
        onward = np.diff(first_out)[self.target]
        cuts = np.searchsorted(np.cumsum(onward), np.arange(CHUNK, onward.sum(), CHUNK))
        for links in np.split(np.arange(len(keys)), cuts):
            paths = onward[links]
            ij = np.repeat(links, paths)
            skipped = np.cumsum(paths) - paths
            jk = np.repeat(first_out[self.target[links]] - skipped, paths) + np.arange(len(ij))
            closing = self.source[ij] * count + self.target[jk]
            ik = np.searchsorted(keys, closing).clip(max=len(keys) - 1)
            is_closed = keys[ik] == closing
            yield ij[is_closed], jk[is_closed], ik[is_closed]
