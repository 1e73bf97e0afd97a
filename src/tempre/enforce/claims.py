"""Anyone's predictions, one row for each predicted relation, checked and merged into pairs."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from tempre.config import Enforcement
from tempre.enforce.graph import Pairs
from tempre.errors import TempreError
from tempre.interchange.rows import Row, check_ids, plain_name
from tempre.relations import Relation

LARGEST_SCORE = 1e100


def gather(rows: Iterable[Row]) -> dict[str, Pairs]:
    """Each pair in the direction first given. A relation given twice keeps its higher score."""
    documents: dict[str, dict[tuple[str, str], dict[Relation, float]]] = defaultdict(dict)
    paper = Enforcement()
    scored: dict[bool, str] = {}
    for row in rows:
        _check_pair(row)
        pairs, pair = documents[row.document], (row.source, row.target)
        turned = pair[::-1] in pairs
        said = pairs.setdefault((row.target, row.source) if turned else pair, {})
        if relation := _relation(row):
            scored.setdefault(bool(row.score), row.place)
            if len(scored) > 1:
                raise TempreError(
                    f"{scored[False]}: no score, though other relations have one; "
                    "give a score for all of them or for none"
                )
            relation = relation.inverse if turned else relation
            score = _score(row) if row.score else paper.predicted_score
            said[relation] = max(score, said.get(relation, 0))

    unsaid = dict.fromkeys(Relation, 0.0 if True in scored else paper.other_score)
    return {
        name: {pair: unsaid | said for pair, said in pairs.items()}
        for name, pairs in documents.items()
    }


def _check_pair(row: Row) -> None:
    check_ids(row)
    if row.source == row.target:
        raise TempreError(f"{row.place}: the mention {row.source[:64]!r} is paired with itself")


def _relation(row: Row) -> Relation | None:
    name = plain_name(row.relation)
    with suppress(ValueError):
        return Relation(name) if name else None
    hint = "; for overlap, give a row for each of the last three" if name == "overlap" else ""
    raise TempreError(
        f"{row.place}: unknown relation {row.relation[:64]!r}; "
        f"leave it empty for none, or choose from {', '.join(Relation)}{hint}"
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
