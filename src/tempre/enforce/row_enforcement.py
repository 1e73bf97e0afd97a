"""Enforcement of anyone's rows, for `tempre enforce` and for the Python functions."""

from collections.abc import Callable, Iterable, Iterator

from tempre.config.enforce_config import Request
from tempre.core.relations import Scheme
from tempre.enforce.claims import gather
from tempre.enforce.document_enforcement import Enforced, enforce_documents
from tempre.interchange.prediction_rows import Row


def enforce_rows(
    rows: Iterable[Row], request: Request, stated: Scheme, notify: Callable[[str], None]
) -> Enforced:
    """`stated` is the scheme that the rows came with, which the request's overrules."""
    scheme = request.scheme or stated
    documents = gather(_noticing_blanks(rows, notify), request.format, scheme, notify)
    return enforce_documents(documents, request.method, request, request.seed, scheme)


def _noticing_blanks(rows: Iterable[Row], notify: Callable[[str], None]) -> Iterator[Row]:
    has_rows = has_relations = False
    for row in rows:
        has_rows = True
        has_relations = has_relations or bool(row.relation)
        yield row
    if has_rows and not has_relations:
        notify("the column 'relation' is empty in every row, so the output's relations are random")
