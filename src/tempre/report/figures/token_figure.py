"""What each prompted system gains for its tokens."""

from itertools import cycle
from textwrap import fill
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from tempre.core.system_names import is_prompted, model_and_prompt
from tempre.report.figures.figure_style import (
    BLUE,
    CHARACTER,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    RED,
    notice,
)

PANELS = {
    "tokens_per_pair": "Tokens per pair, as an API bills them",
    "computed_per_pair": "Tokens per pair that were computed",
}
COLOURS = [BLUE, RED, PURPLE, "#56B4E9", "black", GREY]
MARKERS = "osD^vP*Xph<>"
DASHES = ["--", ":", "-.", (0, (6, 1, 1, 1, 1, 1))]


def plot_tokens(rows: pd.DataFrame, provenance: pd.DataFrame) -> Figure:
    """A colour for each model and a marker for each prompt. Systems without a prompt are lines."""
    counted = rows.merge(provenance[["system", *PANELS]].dropna(subset="tokens_per_pair"))
    if counted.empty:
        return notice("No system has a count of its tokens")
    levels = rows[rows["floor"] | rows["trained"]]
    uncounted = sorted({*rows["system"]} - {*counted["system"], *levels["system"]})
    longest = max(map(len, [*counted["system"], *levels["system"] + " (baseline)"]))
    height = max(3.8, 0.4 + 0.2 * (len(counted) + len(levels)))
    figure = Figure(figsize=(7.8 + CHARACTER * longest, height))
    all_axes = figure.subplots(1, len(PANELS), sharey=True)
    for axes, (column, title) in zip(all_axes, PANELS.items(), strict=True):
        _points(axes, counted, column)
        _lines(axes, levels)
        _logarithmic(axes, counted[column].fillna(counted["tokens_per_pair"]))
        axes.set(xlabel=title, ylim=(0, 1))
        if lacking := int(counted[column].isna().sum()):
            axes.set_title(f"Not counted for {lacking} of {len(counted)} systems", color=GREY)
    all_axes[0].set_ylabel("F1, with its 95% interval" if rows["f1_low"].notna().any() else "F1")
    figure.legend(*all_axes[0].get_legend_handles_labels(), loc="outside right upper", fontsize=8)
    if uncounted:
        note = f"Left out, since their tokens are not known: {', '.join(uncounted)}"
        figure.supxlabel(fill(note, 120), fontsize=8, color=GREY)
    return figure


def _points(axes: Any, rows: pd.DataFrame, column: str) -> None:
    """An imported system need not be named after a model and a prompt."""
    names = {s: model_and_prompt(s) if is_prompted(s) else (s, "") for s in rows["system"]}
    colours = dict(zip(sorted({model for model, _ in names.values()}), cycle(COLOURS)))
    markers = dict(zip(sorted({prompt for _, prompt in names.values()}), cycle(MARKERS)))
    for row in rows.to_dict("records"):
        model, prompt = names[row["system"]]
        colour = colours[model]
        axes.vlines(row[column], row["f1_low"], row["f1_high"], color=colour, lw=0.8, alpha=0.6)
        axes.plot(row[column], row["f1"], markers[prompt], color=colour, label=row["system"])


def _lines(axes: Any, rows: pd.DataFrame) -> None:
    for kind, word, colour in (("trained", "trained", GREEN), ("floor", "baseline", ORANGE)):
        for row, dashes in zip(rows[rows[kind]].to_dict("records"), cycle(DASHES)):
            label = f"{row['system']} ({word})"
            axes.axhline(row["f1"], color=colour, ls=dashes, lw=1.2, label=label, zorder=1)


def _logarithmic(axes: Any, tokens: pd.Series) -> None:
    """With plain numbers, since the figures set no formulas."""
    low, high = max(tokens.min(), 0.1) / 2, max(tokens.max(), 0.1) * 2
    axes.set(xscale="log", xlim=(low, high))
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 100 * low else (1, 3)))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
