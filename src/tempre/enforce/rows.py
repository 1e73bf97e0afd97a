"""Enforcement of anyone's predictions, which have one row for each predicted relation."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache
from unicodedata import normalize

from tempre.config import Enforcement
from tempre.config.enforce import Request
from tempre.core.relations import SCHEME_RELATIONS, Reading, Scheme, meanings
from tempre.corpora import READERS
from tempre.enforce.documents import Enforced, enforce_documents
from tempre.enforce.graph import Pairs, Scores, score_answers
from tempre.errors import TempreError
from tempre.interchange.link_scores import spread_scores
from tempre.interchange.prediction_rows import PredictionRow, check_ids, read_score
from tempre.interchange.relation_names import RelationNames
from tempre.pairs.gold import ALWAYS_VAGUE

Said = dict[Reading | None, float]
"""The score of each relation that a pair's rows name, and of vague."""


def gather(
    rows: Iterable[PredictionRow], format: str | None, scheme: Scheme, notify: Callable[[str], None]
) -> dict[str, Pairs]:
    """Merge rows of predictions into each document's pairs, with a score for every relation.

    Each pair keeps the direction in which it is first given. A relation that is given twice keeps
    its higher score.
    """
    documents: dict[str, dict[tuple[str, str], Said]] = defaultdict(dict)
    names = RelationNames(format)
    first_rows: dict[bool, PredictionRow] = {}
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

    def add(self, row: PredictionRow) -> None:
        for id in (row.source, row.target):
            key = normalize("NFKC", row.document).casefold(), normalize("NFKC", id).casefold()
            if self._first.setdefault(key, (row.document, id)) != (row.document, id):
                self.first_other = self.first_other or row.place


def _check_pair(row: PredictionRow) -> None:
    """Refuse a row with an invalid id, or one that pairs a mention with itself."""
    check_ids(row)
    if row.source == row.target:
        raise TempreError(
            f"{row.place}: the mention {row.source[:64]!r} is paired with itself; "
            "correct or remove this row"
        )


@cache
def _can_hold(reading: Reading, scheme: Scheme) -> bool:
    """Tell whether the label scheme has any relation that this reading can mean."""
    return not set(meanings(reading)).isdisjoint(SCHEME_RELATIONS[scheme])


def _check_relation(row: PredictionRow, reading: Reading, scheme: Scheme) -> None:
    """Refuse a row whose relation the label scheme does not have."""
    if not _can_hold(reading, scheme):
        raise TempreError(
            f"{row.place}: '{reading}' cannot hold between start points, which are before, after "
            "or simultaneous; if the relations compare intervals, choose the scheme 'intervals'"
        )


def enforce_rows(
    rows: Iterable[PredictionRow], request: Request, stated: Scheme, notify: Callable[[str], None]
) -> Enforced:
    """Make rows of predictions consistent, as the request asks.

    `stated` is the label scheme that the rows came with, which the request's overrules.
    """
    scheme = request.scheme or stated
    cells: dict[str, PredictionRow] = {}
    documents = gather(_noting_cells(rows, cells), request.format, scheme, notify)
    has_vague = request.vague
    if has_vague is None:
        has_vague = _shows_vague(cells.values(), request.format, scheme)
    if cells.keys() == {""}:
        outcome = "vague" if has_vague else "random"
        notify(
            f"the column 'relation' is empty in every row, so the output's relations are {outcome}"
        )
    return enforce_documents(documents, request.method, request, request.seed, scheme, has_vague)


def _noting_cells(
    rows: Iterable[PredictionRow], cells: dict[str, PredictionRow]
) -> Iterator[PredictionRow]:
    """Yield the rows, and keep one in `cells` for each text in the column `relation`."""
    for row in rows:
        cells[row.relation] = row
        yield row


def _shows_vague(rows: Collection[PredictionRow], format: str | None, scheme: Scheme) -> bool:
    """Tell without a corpus whether its labels have vague. An empty cell does not show that.

    `none`, which an empty list of relations is too, shows it only on start points, whose corpora
    have vague.
    """
    if format and None not in READERS[format].LINK_TYPES.values():
        return False
    if scheme == "start-points" and any(row.relation.lower() == "none" for row in rows):
        return True
    return format in ALWAYS_VAGUE or any(map(RelationNames(format).says_vague, rows))
