"""The figures that show where systems fail: by distance, by label and by kind of pair."""

from textwrap import fill, wrap
from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from tempre.core.relations import Scheme, spell
from tempre.evaluation.analysis import KINDS, SAID
from tempre.report.figures import charts
from tempre.report.figures.charts import NAME, SMALL, WHOLE_LINE
from tempre.report.figures.style import BLUE

SHADES = sns.blend_palette(["white", BLUE], as_cmap=True)
BETWEEN = "Characters between the mentions"
NOTHING = "No gold pair is in this pair set"


def plot_distance(rows: pd.DataFrame, distance: pd.DataFrame, system: str) -> Figure:
    """Draw Figure 3 of Kougia et al. for one system."""
    (title,) = rows.loc[rows["system"] == system, "label"]
    figure, (axes,) = charts.chart(2.8 + charts.height_of([title], WHOLE_LINE))
    bins = _bars(axes, rows, distance, system)
    names = [f"{charts.span(each)} (n={each['count']:,})" for each in bins.to_dict("records")]
    axes.set_xticks(bins["bin"], names, rotation=90)
    axes.set(ylim=(0, 1.02), ylabel="F1")
    axes.set_title(fill(title, WHOLE_LINE), size=SMALL)
    return charts.finished(figure, BETWEEN)


def plot_distances(rows: pd.DataFrame, distance: pd.DataFrame) -> Figure:
    """Draw F1 by the distance between the mentions, with a panel for each system."""
    figure, shown = Figure(), _without_other_baselines(rows)
    panels = charts.panels(figure, shown["label"].tolist())
    for system, axes in zip(shown["system"], panels, strict=True):
        bins = _bars(axes, rows, distance, system)
        axes.set_xticks(bins["bin"], bins["max_distance"], rotation=90)
    return charts.finished(figure, f"{BETWEEN}, at most")


def plot_confusion(rows: pd.DataFrame, confusion: pd.DataFrame, scheme: Scheme) -> Figure:
    """Draw the counts of each system below its name. A shade is a count's share of its row."""
    if confusion.empty:
        return charts.empty(NOTHING)
    confusion = confusion.assign(gold=[spell(name, scheme) for name in confusion["gold"]])
    blocks, titles, place = [], dict[int, str](), 0
    for system, label in _without_other_baselines(rows)[["system", "label"]].to_numpy():
        lines = wrap(label, WHOLE_LINE - 8)
        own = confusion[confusion["system"] == system].set_index("gold")[[*map(str, SAID)]]
        blocks += [pd.DataFrame(index=[""] * len(lines), columns=own.columns, dtype=float), own]
        titles |= dict(enumerate(lines, start=place))
        place += len(lines) + len(own)
    counts = pd.concat(blocks).rename(columns=lambda name: spell(name, scheme))
    figure, (axes,) = charts.chart(0.55 + 0.19 * len(counts))
    _heatmap(axes, counts.div(counts.sum(axis="columns"), axis="index"), counts, ",.0f")
    for row, line in titles.items():
        axes.text(0, row + 0.6, line, size=SMALL, va="center", weight="bold", in_layout=False)
    axes.set(xlabel="Predicted", ylabel="Gold")
    return figure


def plot_kinds(rows: pd.DataFrame, kinds: pd.DataFrame) -> Figure:
    """Draw a heat map of each system's F1 on each kind of pair."""
    if kinds.empty:
        return charts.empty(NOTHING)
    counts = kinds.groupby("kind")["count"].first()
    shown = [kind for kind in KINDS if kind in counts]
    scores = kinds.pivot_table("f1", "system", "kind").loc[rows["system"], shown]
    scores.index = pd.Index([fill(label, NAME) for label in rows["label"]])
    scores.columns = pd.Index([f"{kind}\nn={counts[kind]:,}" for kind in shown])
    figure, (axes,) = charts.chart(1.3 + (0.07 + charts.height_of([*rows["label"]])) * len(rows))
    _heatmap(axes, scores, scores, ".3f")
    axes.tick_params(axis="x", rotation=90)
    return charts.finished(figure, "F1")


def _without_other_baselines(rows: pd.DataFrame) -> pd.DataFrame:
    """Keep the systems and the best baseline of a ranking."""
    is_best: pd.Series[bool] = rows["system"] == charts.best_baseline(rows)["system"]
    return rows[~rows["floor"] | is_best]


def _bars(axes: Any, rows: pd.DataFrame, distance: pd.DataFrame, system: str) -> pd.DataFrame:
    """Draw a system's F1 in each bin of distances, and return its bins.

    The best baseline is shown in each bin, since the labels shift with distance.
    """
    baseline = charts.best_baseline(rows)
    bins, beside = (distance[distance["system"] == each] for each in (system, baseline["system"]))
    charts.bars(axes, bins, beside, baseline["label"])
    return bins


def _heatmap(axes: Any, shades: pd.DataFrame, numbers: pd.DataFrame, form: str) -> None:
    """Draw a grid of numbers in the format `form`, each on a shade from 0 to 1."""
    sns.heatmap(
        shades,
        annot=numbers.to_numpy(),
        fmt=form,
        annot_kws={"size": SMALL, "in_layout": False},
        cmap=SHADES,
        vmin=0,
        vmax=1,
        cbar=False,
        linewidths=1,
        xticklabels=True,
        yticklabels=True,
        ax=axes,
    )
    axes.xaxis.set(ticks_position="top", label_position="top")
    axes.tick_params(length=0, rotation=0)
