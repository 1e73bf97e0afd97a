"""Making predictions consistent. `enforce` and `Enforced` are public; see `docs/enforcement.md`."""

from tempre.config.enforce import Request
from tempre.enforce.documents import Enforced
from tempre.enforce.rows import enforce_rows
from tempre.interchange.prediction_rows import Records, from_records
from tempre.util.notices import as_warnings
from tempre.util.validation import validate

__all__ = ["Enforced", "enforce"]


def enforce(
    predictions: Records,
    method: str = "ilp",
    *,
    solver: str = "auto",
    time_limit: float = 60,
    seed: int = 0,
    threads: int = 1,
    format: str | None = None,
    scheme: str = "intervals",
    vague: bool | None = None,
) -> Enforced:
    """Give each pair one relation, keeping as much of the predictions as consistency allows.

    `predictions` has a row for each predicted relation, with `document`, `source`, `target`,
    `relation` (empty for none) and an optional `score`. `method` is `unique`, `ilp` or `timeline`.
    `time_limit` is in seconds for each document. `format` says whose names the relations have,
    such as `i2b2`, where formats differ on them. `scheme` is `intervals`, or `start-points` where
    the relations compare only beginnings. `vague` tells whether a pair may stay vague, which by
    default it may if a row or the format has vague. Bad input raises `tempre.errors.TempreError`.
    """
    options = {"method": method, "solver": solver, "time_limit": time_limit, "threads": threads}
    options |= {"seed": seed, "format": format, "scheme": scheme, "vague": vague}
    request = validate(Request, options, "options")
    with as_warnings() as notify:
        rows = from_records(predictions, "predictions", notify)
        return enforce_rows(rows, request, "intervals", notify)
