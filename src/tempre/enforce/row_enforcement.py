"""Enforcement of anyone's rows, for `tempre enforce` and for the Python functions."""

from collections.abc import Callable, Collection, Iterable, Iterator

from tempre.config.enforce_config import Request
from tempre.core.relations import Scheme
from tempre.corpora import READERS
from tempre.enforce.document_enforcement import Enforced, enforce_documents
from tempre.enforce.row_scores import gather
from tempre.interchange.prediction_rows import Row
from tempre.interchange.relation_names import RelationNames
from tempre.pairs.gold_pairs import ALWAYS_VAGUE


def enforce_rows(
    rows: Iterable[Row], request: Request, stated: Scheme, notify: Callable[[str], None]
) -> Enforced:
    """Make rows of predictions consistent, as the request asks.

    `stated` is the label scheme that the rows came with, which the request's overrules.
    """
    scheme = request.scheme or stated
    cells: dict[str, Row] = {}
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


def _noting_cells(rows: Iterable[Row], cells: dict[str, Row]) -> Iterator[Row]:
    """Yield the rows, and keep one in `cells` for each text in the column `relation`."""
    for row in rows:
        cells[row.relation] = row
        yield row


def _shows_vague(rows: Collection[Row], format: str | None, scheme: Scheme) -> bool:
    """Tell without a corpus whether its labels have vague. An empty cell does not show that.

    `none`, which an empty list of relations is too, shows it only on start points, whose corpora
    have vague.
    """
    if format and None not in READERS[format].LINK_TYPES.values():
        return False
    if scheme == "start-points" and any(row.relation.lower() == "none" for row in rows):
        return True
    return format in ALWAYS_VAGUE or any(map(RelationNames(format).says_vague, rows))
