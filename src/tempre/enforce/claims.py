"""Anyone's predictions, one row for each predicted relation, checked and merged into pairs."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from unicodedata import normalize

from tempre.config import Enforcement
from tempre.core.relations import SCHEME_RELATIONS, Reading, Relation, Scheme, finest, meanings
from tempre.enforce.document_graph import Pairs, Scores
from tempre.errors import TempreError
from tempre.interchange.prediction_rows import Row, check_ids
from tempre.interchange.relation_names import RelationNames

LARGEST_SCORE = 1e100


def gather(
    rows: Iterable[Row], format: str | None, scheme: Scheme, notify: Callable[[str], None]
) -> dict[str, Pairs]:
    """Each pair in the direction first given. A relation given twice keeps its higher score."""
    documents: dict[str, dict[tuple[str, str], dict[Reading, float]]] = defaultdict(dict)
    names = RelationNames(format)
    paper = Enforcement()
    scored: dict[bool, str] = {}
    spellings = _Spellings()
    for row in rows:
        _check_pair(row)
        spellings.add(row)
        pairs = documents[row.document]
        pair = row.source, row.target
        turned = pair[::-1] in pairs
        said = pairs.setdefault((row.target, row.source) if turned else pair, {})
        for relation in filter(None, names.read(row)):
            _check_relation(row, relation, scheme)
            scored.setdefault(bool(row.score), row.place)
            if len(scored) > 1:
                raise TempreError(
                    f"{scored[False]}: no score, though other relations have one; "
                    "give a score for all of them or for none"
                )
            relation = relation.inverse if turned else relation
            score = _score(row) if row.score else paper.predicted_score
            said[relation] = max(score, said.get(relation, 0))

    if spellings.first_other:
        notify(
            f"{spellings.first_other}: an id differs from an earlier one only in letter case "
            "or Unicode form; they are kept apart"
        )

    has_scores = True in scored

    def scores(said: dict[Reading, float]) -> Scores:
        """An `overlap` speaks for each of its three relations, unless a row says which."""
        given = dict.fromkeys(Relation, 0.0 if has_scores else paper.other_score)
        readings = said if has_scores else finest(said)
        for reading in readings:
            for relation in meanings(reading):
                given[relation] = max(given[relation], said[reading])
        return given

    gathered: dict[str, Pairs] = {}
    for name, pairs in documents.items():
        gathered[name] = {pair: scores(said) for pair, said in pairs.items()}
    return gathered


class _Spellings:
    def __init__(self) -> None:
        self._first: dict[tuple[str, str], tuple[str, str]] = {}
        self.first_other: str | None = None
        """The place of the first id that is another spelling of an earlier one."""

    def add(self, row: Row) -> None:
        for id in (row.source, row.target):
            key = normalize("NFKC", row.document).casefold(), normalize("NFKC", id).casefold()
            if self._first.setdefault(key, (row.document, id)) != (row.document, id):
                self.first_other = self.first_other or row.place


def _check_pair(row: Row) -> None:
    check_ids(row)
    if row.source == row.target:
        raise TempreError(f"{row.place}: the mention {row.source[:64]!r} is paired with itself")


def _check_relation(row: Row, reading: Reading, scheme: Scheme) -> None:
    if set(meanings(reading)).isdisjoint(SCHEME_RELATIONS[scheme]):
        raise TempreError(
            f"{row.place}: '{reading}' cannot hold between start points, which are before, after "
            "or simultaneous; if the relations compare intervals, choose the scheme 'intervals'"
        )


def _score(row: Row) -> float:
    text = row.score
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise TempreError(
            f"{row.place}: the comma in the score '{text}' could mark decimals or thousands; "
            "write it with a point, or without the comma"
        )
    score = math.nan
    with suppress(ValueError):
        score = float(text.removesuffix("%").replace(",", ".")) / (100 if "%" in text else 1)
    if not 0 <= score <= LARGEST_SCORE:
        raise TempreError(
            f"{row.place}: the score {text[:64]!r} is not a number from 0 up, such as a probability"
        )
    return score
