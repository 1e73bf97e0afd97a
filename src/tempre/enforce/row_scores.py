"""Anyone's predictions, one row for each predicted relation, checked and merged into pairs."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from unicodedata import normalize

from tempre.config import Enforcement
from tempre.core.relations import SCHEME_RELATIONS, Reading, Scheme, meanings
from tempre.enforce.answer_scores import score_answers
from tempre.enforce.document_graph import Pairs, Scores
from tempre.errors import TempreError
from tempre.interchange.link_scores import spread_scores
from tempre.interchange.prediction_rows import Row, check_ids, read_score
from tempre.interchange.relation_names import RelationNames

Said = dict[Reading | None, float]
"""The score of each relation that a pair's rows name, and of vague."""


def gather(
    rows: Iterable[Row], format: str | None, scheme: Scheme, notify: Callable[[str], None]
) -> dict[str, Pairs]:
    """Merge rows of predictions into each document's pairs, with a score for every relation.

    Each pair keeps the direction in which it is first given. A relation that is given twice keeps
    its higher score.
    """
    documents: dict[str, dict[tuple[str, str], Said]] = defaultdict(dict)
    names = RelationNames(format)
    first_rows: dict[bool, Row] = {}
    """Among the rows with a relation, the first with a score and the first without."""
    spellings = _Spellings()
    for row in rows:
        _check_pair(row)
        spellings.add(row)
        pairs = documents[row.document]
        pair = row.source, row.target
        turned = pair[::-1] in pairs
        said = pairs.setdefault((row.target, row.source) if turned else pair, {})
        for relation in names.read(row):
            if relation:
                _check_relation(row, relation, scheme)
                first_rows.setdefault(bool(row.score), row)
                relation = relation.inverse if turned else relation
            if len(first_rows) > 1:
                read_score(first_rows[False])  # It refuses the row, which has none.
            said[relation] = max(read_score(row) if row.score else 0, said.get(relation, 0))

    if spellings.first_other:
        notify(
            f"{spellings.first_other}: an id differs from an earlier one only in letter case "
            "or Unicode form; they are kept apart"
        )

    paper = Enforcement()

    of_answers = cache(lambda readings: score_answers(readings, paper))

    def scores(said: Said) -> Scores:
        return spread_scores(said) if True in first_rows else of_answers(frozenset(said))

    gathered: dict[str, Pairs] = {}
    for name, pairs in documents.items():
        gathered[name] = {pair: scores(said) for pair, said in pairs.items()}
    return gathered


class _Spellings:
    """Notices ids that differ only in their letter case or Unicode form."""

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
    """Refuse a row with an invalid id, or one that pairs a mention with itself."""
    check_ids(row)
    if row.source == row.target:
        raise TempreError(f"{row.place}: the mention {row.source[:64]!r} is paired with itself")


@cache
def _can_hold(reading: Reading, scheme: Scheme) -> bool:
    """Tell whether the label scheme has any relation that this reading can mean."""
    return not set(meanings(reading)).isdisjoint(SCHEME_RELATIONS[scheme])


def _check_relation(row: Row, reading: Reading, scheme: Scheme) -> None:
    """Refuse a row whose relation the label scheme does not have."""
    if not _can_hold(reading, scheme):
        raise TempreError(
            f"{row.place}: '{reading}' cannot hold between start points, which are before, after "
            "or simultaneous; if the relations compare intervals, choose the scheme 'intervals'"
        )
