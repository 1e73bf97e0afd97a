"""What the commands print."""

import os
import sys
from collections.abc import Sequence

PROGRESS_VARIABLE = "TEMPRE_PROGRESS"
CLEAR_BELOW = "\x1b[J"


def shows_progress() -> bool:
    """Whether a run shows a line for each model, in place of all that its jobs log."""
    return os.environ.get(PROGRESS_VARIABLE, "0") not in ("", "0")


def tell(message: str) -> None:
    print(f"tempre: {message}", file=sys.stderr)


def aligned(lines: Sequence[Sequence[str]], names: int = 1) -> str:
    """A table whose first columns hold `names`, and the others figures."""
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    rows = []
    for line in lines:
        cells = [
            cell.ljust(width) if index < names else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(line, widths, strict=True))
        ]
        rows.append("  ".join(cells).rstrip())
    return "\n".join(rows)


def figure(value: float | None) -> str:
    """A count, a fraction, or a dash for none."""
    if value is None:
        return "–"
    return f"{value:,}" if isinstance(value, int) else f"{value:.3f}"
