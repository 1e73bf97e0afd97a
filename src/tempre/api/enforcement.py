"""Making predictions consistent, in the terms of the corpus that they are for."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from tempre.api.corpus import Corpus, Predictions, as_path, reference_of
from tempre.config.enforce import Request
from tempre.enforce import Enforced
from tempre.enforce.rows import enforce_rows
from tempre.errors import TempreError
from tempre.evaluation.reference_corpus import Reference
from tempre.interchange.mention_matching import UNKNOWN, Matching
from tempre.interchange.prediction_files import Notify, read_as_rows
from tempre.interchange.prediction_rows import PredictionRow, Records, from_records
from tempre.interchange.relation_names import RelationNames
from tempre.util.notices import as_warnings
from tempre.util.validation import validate


def make_consistent(
    predictions: Predictions,
    corpus: Corpus | None = None,
    *,
    method: str = "ilp",
    solver: str = "auto",
    time_limit: float = 60,
    seed: int = 0,
    threads: int = 1,
) -> Enforced:
    """Give each pair one relation, keeping as much of the predictions as consistency allows.

    `predictions` are as for `score`, and may have a column `score` that weighs them. The `corpus`
    tells what the relations' names mean, whether they compare intervals or start points, and
    whether a pair may stay vague. Its gold relations play no part. Without it, they compare
    intervals, and a pair may stay vague if a row says vague. `method` is `unique`, `ilp` or
    `timeline`, and `time_limit` is in seconds for each document.

    The result can go straight into `score`. Its `pairs` has a row for each pair, and its `solves`
    one for each document.
    """
    options = {"method": method, "solver": solver, "time_limit": time_limit, "seed": seed}
    request = validate(Request, options | {"threads": threads}, "make_consistent")
    given = as_path(predictions)
    reference = None if corpus is None else reference_of(corpus)
    scheme = reference.scheme if reference else "intervals"
    if reference:
        request = request.model_copy(update={"vague": reference.has_vague})
    with as_warnings() as notify:
        if isinstance(given, Enforced):
            rows = from_records(given.pairs, "predictions", notify)
        elif reference:
            rows = _in_terms_of(reference, given, notify)
        elif isinstance(given, Path):
            rows, scheme = read_as_rows(given, None, request.language, notify)
        else:
            rows = from_records(given, "predictions", notify)
        enforced = enforce_rows(rows, request, scheme, notify)
        if enforced.pairs.empty:
            raise TempreError("predictions: there are no rows or links to make consistent")
        if (enforced.solves["gap"] > 0).any():
            notify(enforced.summary())
        return enforced


def _in_terms_of(
    reference: Reference, given: Path | Records, notify: Notify
) -> Iterator[PredictionRow]:
    """Yield predictions as rows with the corpus's mention ids and tempre's relation names."""
    dataset = reference.dataset
    rows: Iterable[PredictionRow]
    if isinstance(given, Path):
        messages: list[str] = []
        matching = reference.match_file(given, messages.append)
        if matching.has_own_mentions:
            for message in messages:
                notify(message)
            yield from _matched_links(matching, given)
            return
        # A matching keeps no scores, so the rows are read again.
        rows, _ = read_as_rows(given, dataset.format, dataset.language, notify)
    else:
        rows = list(from_records(given, "predictions", notify))
        matching = Matching(reference.documents, dataset)
        for row in rows:
            matching.add_row(row)
        matching.refuse_other_ids()
    names = RelationNames(dataset.format, dataset.link_types)
    for row in rows:
        readings = [reading or "none" for reading in names.read(row)]
        yield row._replace(relation=", ".join(readings)) if row.relation else row


def _matched_links(matching: Matching, path: Path) -> Iterator[PredictionRow]:
    """Yield a row for each predicted link whose two mentions were matched to the corpus's."""
    for document in matching.documents():
        place = f"{path}, document {document.id}"
        for link in document.links:
            if not (link.source.startswith(UNKNOWN) or link.target.startswith(UNKNOWN)):
                row = PredictionRow(
                    place, document.id, link.source, link.target, link.relation or "none"
                )
                yield from matching.scores[document.id].rows_of(link) or [row]
