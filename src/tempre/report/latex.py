"""A table as a LaTeX `tabular`, for the package booktabs."""

from collections.abc import Iterable
from itertools import groupby

import pandas as pd

WRAPPED_FROM, PAGE = 40, 0.8
"""Columns with a cell of so many characters share so much of the line, and wrap."""

_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
        **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"},
        **{"[": "{[}", "*": "{*}", "-": "{-}", "–": "--", "\n": " "},
    }
)


def tabular(table: pd.DataFrame) -> str:
    """Its columns are named by a group and a heading. Those in a group hold figures."""
    names: list[tuple[str, str]] = table.columns.to_numpy().tolist()
    widths = [max(map(len, table[column]), default=0) for column in table]
    wrapped = sum(width for width in widths if width >= WRAPPED_FROM)
    kinds = [
        f"p{{{PAGE * width / wrapped:.2f}\\linewidth}}" if width >= WRAPPED_FROM else "lr"[bool(g)]
        for (g, _), width in zip(names, widths, strict=True)
    ]
    lines = [rf"\begin{{tabular}}{{{''.join(kinds)}}}", r"\toprule"]
    groups, rules, done = [], [], 0
    for group, members in groupby(group for group, _ in names):
        count = len(list(members))
        groups.append(rf"\multicolumn{{{count}}}{{c}}{{{escape(group)}}}")
        rules += [rf"\cmidrule(lr){{{done + 1}-{done + count}}}"] * bool(group)
        done += count
    if rules:
        lines += [" & ".join(groups) + r" \\", " ".join(rules)]
    lines += [_row(heading for _, heading in names), r"\midrule"]
    lines += map(_row, table.to_numpy())
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def escape(text: str) -> str:
    return text.translate(_ESCAPES).replace("{-}{-}", "-{}-").replace("{-}", "-")


def _row(cells: Iterable[str]) -> str:
    return " & ".join(map(escape, cells)) + r" \\"
