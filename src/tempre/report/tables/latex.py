"""A table as a LaTeX `tabular`, for the package booktabs."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from textwrap import wrap

import pandas as pd

WRAPPED_FROM, PAGE = 40, 0.8
"""In a table of words, columns with a cell so long share so much of the line, and wrap."""
MOST_COLUMNS = 10
"""With more, groups that have the same headings go below each other, to fit a page."""

_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
        **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"},
        **{"[": "{[}", "*": "{*}", "-": "{-}", "–": "--", "\n": " "},
    }
)


def tabular(table: pd.DataFrame, remarks: Sequence[str] = ()) -> str:
    """Its columns are named by a group and a heading. Those in a group hold figures.

    The `remarks` become comments, from which an author can write the caption.
    """
    comments = []
    for remark in remarks:
        comments += wrap(remark, 100, initial_indent="% ", subsequent_indent="%   ")
    if blocks := _blocks(table):
        layout, body = next(iter(blocks.values())), _below_each_other(blocks)
    else:
        layout, body = table, _side_by_side(table)
    begin = rf"\begin{{tabular}}{{{_alignments(layout)}}}"
    return "\n".join([*comments, begin, r"\toprule", *body, r"\bottomrule", r"\end{tabular}", ""])


def escape(text: str) -> str:
    return text.translate(_ESCAPES).replace("{-}{-}", "-{}-").replace("{-}", "-")


def _blocks(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each group with the columns that have none, if the groups are to go below each other."""
    group_of_column = table.columns.get_level_values(0)
    groups = [group for group in group_of_column.unique() if group]
    headings = {tuple(table[group]) for group in groups}
    if len(table.columns) <= MOST_COLUMNS or len(groups) < 2 or len(headings) > 1:
        return {}
    return {group: table.loc[:, group_of_column.isin(["", group])] for group in groups}


def _below_each_other(blocks: dict[str, pd.DataFrame]) -> list[str]:
    headings = next(iter(blocks.values())).columns.get_level_values(1)
    lines = [_row(headings)]
    for group, block in blocks.items():
        title = rf"\multicolumn{{{len(headings)}}}{{l}}{{\textit{{{escape(group)}}}}} \\"
        lines += [r"\midrule", title, *map(_row, block.to_numpy())]
    return lines


def _side_by_side(table: pd.DataFrame) -> list[str]:
    titles, rules, done = [], [], 0
    for group, members in groupby(table.columns.get_level_values(0)):
        count = len(list(members))
        titles.append(rf"\multicolumn{{{count}}}{{c}}{{{escape(group)}}}")
        if group:
            rules.append(rf"\cmidrule(lr){{{done + 1}-{done + count}}}")
        done += count
    lines = [" & ".join(titles) + r" \\", " ".join(rules)] if rules else []
    lines += [_row(table.columns.get_level_values(1)), r"\midrule"]
    return [*lines, *map(_row, table.to_numpy())]


def _alignments(table: pd.DataFrame) -> str:
    groups = table.columns.get_level_values(0)
    if any(groups):
        return "".join("r" if group else "l" for group in groups)
    widths = [max(map(len, table[column]), default=0) for column in table]
    wrapped = sum(width for width in widths if width >= WRAPPED_FROM)
    return "".join(
        rf"p{{{PAGE * width / wrapped:.2f}\linewidth}}" if width >= WRAPPED_FROM else "l"
        for width in widths
    )


def _row(cells: Iterable[str]) -> str:
    return " & ".join(map(escape, cells)) + r" \\"
