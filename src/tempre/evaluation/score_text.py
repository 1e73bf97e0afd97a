"""Scores as text, for `tempre score` and for a notebook."""

from collections.abc import Mapping

from tempre.config.reserved_names import DISTANCE
from tempre.evaluation.analysis import Record
from tempre.evaluation.reference_corpus import Scored
from tempre.evaluation.uncertainty import FEW_DOCUMENTS
from tempre.util.terminal import aligned, figure

WITH_INTERVALS = ["f1", "macro_f1", "strict_f1"]
CONSISTENCY = ["uniqueness", "transitivity"]


def overview(systems: Mapping[str, Scored]) -> str:
    """Each system's main scores and the baselines'. All were scored on the same pairs."""
    first = next(iter(systems.values()))
    rows = {name: scored.figures for name, scored in systems.items()} | first.baselines
    lines = [["", *WITH_INTERVALS, *CONSISTENCY]]
    for name, figures in rows.items():
        scores = figures.scores | figures.intervals
        cells = [_with_interval(scores, score) for score in WITH_INTERVALS]
        cells += [figure(figures.consistency[measure]) for measure in CONSISTENCY]
        lines.append([name, *cells])
    return "\n".join([aligned(lines), "", *_conditions(first)])


def details(name: str, scored: Scored) -> str:
    """The scores by label, the confusion matrix, and what was not scored."""
    lines = [["label", "precision", "recall", "f1", "gold", "predicted"]]
    for label, row in scored.by_label.items():
        scores = [figure(row["precision"]), figure(row["recall"]), _with_interval(row, "f1")]
        lines.append([label, *scores, figure(row["gold"]), figure(row["predicted"])])
    parts = [f"{name}, by label:\n{aligned(lines)}"]

    if scored.confusion:
        lines = [["gold", *next(iter(scored.confusion.values()))]]
        lines += [[gold, *map(figure, row.values())] for gold, row in scored.confusion.items()]
        parts.append(f"{name}, with a column for each predicted label:\n{aligned(lines)}")
    if left_out := not_scored(name, scored):
        parts.append(left_out)
    return "\n\n".join(parts)


def not_scored(name: str, scored: Scored) -> str:
    counts = dict(scored.unmatched)
    if scored.outside:
        counts[f"predicted pair outside the set {scored.pair_set}"] = scored.outside
    if scored.absent:
        reason = "pair that the baselines answer and the predictions do not name"
        counts[reason] = scored.absent
    lines = [f"{reason}: {count:,}" for reason, count in counts.items()]
    return "\n  ".join([f"{name}, what did not match:", *lines]) if lines else ""


def verdict(names: tuple[str, str], test: Mapping[str, float], documents: int) -> str:
    difference = f"F1 of {names[0]} minus F1 of {names[1]}: {test['difference']:+.3f}"
    line = f"{difference}, p = {test['p']:.4f} in a paired test over the documents."
    if documents < FEW_DOCUMENTS:
        return f"{line}\nWith fewer than {FEW_DOCUMENTS} documents, no p is below 0.05."
    return line


def _conditions(scored: Scored) -> list[str]:
    documents = "1 document" if scored.documents == 1 else f"{scored.documents:,} documents"
    lines = [f"Gold pairs: {scored.gold_pairs:,} in {documents}."]
    if scored.pair_set:
        lines.append(f"The predictions and the baselines keep to the set {scored.pair_set}.")
    else:
        lines.append("Every prediction counts, and the baselines answer the gold pairs.")
    lines.append(f"{DISTANCE} counted its labels in: {scored.distance_from}")
    if scored.documents == 1:
        lines.append("Intervals resample the documents, so one document has none.")
    elif scored.documents < FEW_DOCUMENTS:
        lines.append("Brackets hold 95% intervals, which are too narrow with so few documents.")
    else:
        lines.append("Brackets hold 95% intervals.")
    return lines


def _with_interval(row: Record, score: str) -> str:
    low, high = row[f"{score}_low"], row[f"{score}_high"]
    return figure(row[score]) + ("" if low is None else f" [{figure(low)}, {figure(high)}]")
