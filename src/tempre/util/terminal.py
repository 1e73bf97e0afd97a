"""What the commands print."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

PROGRESS_VARIABLE = "TEMPRE_PROGRESS"
CLEAR_BELOW = "\x1b[J"


def shows_progress() -> bool:
    """Tell whether a run shows a progress line for each model, in place of its jobs' logs."""
    return os.environ.get(PROGRESS_VARIABLE, "0") not in ("", "0")


def model_of_job(rule: str, wildcards: Mapping[str, str]) -> str | None:
    """Return the model or trained system of a job, if any, by the name of its rule or script."""
    if not re.fullmatch(
        r"(prompt|replies|tune|train|predict|classify|tag)(_cpu|_api|_shard)?", rule
    ):
        return None
    return wildcards.get("model") or wildcards["system"].partition("@")[0]


def tell(message: str) -> None:
    """Print a message to stderr, after the program's name."""
    print(f"tempre: {message}", file=sys.stderr)


def print_ranking(file: Path) -> None:
    """Print a report's `ranking.txt`, and where its page is."""
    ranking, page = file.read_text(encoding="utf-8"), file.with_name("index.html")
    print(f"\n{ranking}\nReport: {page}", flush=True)


def aligned(lines: Sequence[Sequence[str]], names: int = 1) -> str:
    """Format rows as a text table, with the first `names` columns left-aligned and others right."""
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
    """Format a count with commas, a fraction with three decimals, and None as a dash."""
    if value is None:
        return "–"
    return f"{value:,}" if isinstance(value, int) else f"{value:.3f}"


def duration(seconds: float) -> str:
    """Write a time in the unit that suits it, such as `40 s`, `12 min` or `3.5 h`."""
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:,.1f} h"
