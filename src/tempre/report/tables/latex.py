"""Tables in LaTeX, for the packages booktabs and graphicx."""

import unicodedata
from collections.abc import Collection, Sequence
from itertools import groupby
from textwrap import fill

import pandas as pd

WRAPPED_FROM, PAGE = 40, 0.8
"""In a table of words, columns with so long a cell wrap, and share so much of the line."""
MOST_COLUMNS = 10
"""In a table with more columns, groups with the same headings go below each other."""
COLUMN = 50
"""The characters that fit one column of a two-column article, with two between cells."""
FLOAT = r"""% Needs \usepackage{{booktabs,graphicx}}.
\begin{{{environment}}}[t]
\centering\small
\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{%
{tabular}}}
\caption{{{caption}}}
\label{{tab:{label}}}
\end{{{environment}}}
"""

GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
"""The Greek letters that LaTeX has commands for. pdflatex stops at the letters themselves."""


def _greek(name: str) -> str:
    """Return the Greek letter that has this name in LaTeX."""
    case = "SMALL" if name.islower() else "CAPITAL"
    return unicodedata.lookup(f"GREEK {case} LETTER {name.upper().replace('LAMBDA', 'LAMDA')}")


_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
        **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"},
        **{"[": "{[}", "*": "{*}", "-": "{-}", "–": "--", "\n": " "},
        **{"↑": r"$\uparrow$", "↓": r"$\downarrow$", "≤": r"$\le$", "\N{MINUS SIGN}": "$-$"},
        **{"≥": r"$\ge$", "≈": r"$\approx$", "≠": r"$\ne$", "∞": r"$\infty$"},
        **{_greek(name): rf"$\{name}$" for name in GREEK.split()},
    }
)


def escape(text: str) -> str:
    """Return plain text as LaTeX that prints it literally."""
    return text.translate(_ESCAPES).replace("{-}{-}", "-{}-").replace("{-}", "-")


def bare(table: pd.DataFrame, remarks: Sequence[str]) -> str:
    """Write a table of plain text as a `tabular`, with the remarks as comments above it."""
    comments = [fill(each, 100, initial_indent="% ", subsequent_indent="%   ") for each in remarks]
    return "\n".join([*comments, tabular(*_stacked(table.map(escape))), ""])


def floating(plain: pd.DataFrame, body: str, caption: str, label: str) -> str:
    """Put a `tabular` into a float, which spans two columns if its `plain` text needs them."""
    width = 0
    for group, columns in groupby(plain.columns, key=lambda column: column[0]):
        cells = sum(2 + max(map(len, [column[1], *plain[column]])) for column in columns)
        width += max(len(group), cells)
    environment = "table" if width <= COLUMN else "table*"
    caption = fill(escape(caption), 100, break_long_words=False, break_on_hyphens=False)
    return FLOAT.format(environment=environment, tabular=body, caption=caption, label=label)


def tabular(table: pd.DataFrame, rules_above: Collection[int] = ()) -> str:
    """Write a table whose cells are LaTeX already, with a rule above the rows at these places.

    Its columns are named by a group and a heading. Those in a group hold figures.
    """
    groups = [group.strip() for group in table.columns.get_level_values(0)]
    shown = table.set_axis(table.columns.map(lambda names: (*map(escape, names),)), axis="columns")
    if not any(groups):
        shown = shown.droplevel(0, axis="columns")
    styled = shown.reset_index(drop=True).style.hide(axis="index")
    text = styled.to_latex(column_format=_alignments(table), hrules=True, multicol_align="c")
    lines = text.splitlines()
    first_row = lines.index(r"\midrule") + 1
    for row in sorted({*rules_above} - {0}, reverse=True):
        lines.insert(first_row + row, r"\midrule")
    if any(groups):
        lines.insert(first_row - 2, _rules_under(groups))
    return "\n".join(lines)


def _stacked(table: pd.DataFrame) -> tuple[pd.DataFrame, list[int]]:
    """Put the groups of a wide table below each other, and return the rows that begin one."""
    group_of_column = table.columns.get_level_values(0)
    groups = [group for group in group_of_column.unique() if group]
    headings = {tuple(table[group]) for group in groups}
    if len(table.columns) <= MOST_COLUMNS or len(groups) < 2 or len(headings) > 1:
        return table, []
    rows: list[list[str]] = []
    for group in groups:
        block = table.loc[:, group_of_column.isin(["", group])]
        rows.append([rf"\textit{{{escape(group)}}}", *[""] * (len(block.columns) - 1)])
        rows += block.to_numpy().tolist()
    # A blank group marks the columns of figures, and gets no title.
    columns = [(column[0] and " ", column[1]) for column in block.columns]
    stacked = pd.DataFrame(rows, columns=pd.MultiIndex.from_tuples(columns))
    return stacked, [*range(0, len(rows), len(table) + 1)]


def _rules_under(groups: Sequence[str]) -> str:
    """Return a `cmidrule` under each named group of columns."""
    rules, done = [], 0
    for group, members in groupby(groups):
        count = len(list(members))
        if group:
            rules.append(rf"\cmidrule(lr){{{done + 1}-{done + count}}}")
        done += count
    return " ".join(rules)


def _alignments(table: pd.DataFrame) -> str:
    """Return the column format of a `tabular`, with figures right and long text wrapped."""
    groups = table.columns.get_level_values(0)
    if any(groups):
        return "".join("r" if group else "l" for group in groups)
    widths = [max(map(len, table[column]), default=0) for column in table]
    wrapped = sum(width for width in widths if width >= WRAPPED_FROM)
    return "".join(
        rf"p{{{PAGE * width / wrapped:.2f}\linewidth}}" if width >= WRAPPED_FROM else "l"
        for width in widths
    )
