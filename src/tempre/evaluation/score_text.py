"""Scores as text, for `tempre score` and for a notebook."""

from collections.abc import Iterator, Mapping

from tempre.config.reserved_names import DISTANCE
from tempre.core.system_names import with_coverage
from tempre.evaluation.analysis import Record
from tempre.evaluation.reference_corpus import Scored
from tempre.evaluation.uncertainty import FEW_DOCUMENTS
from tempre.util.terminal import aligned, figure
from tempre.util.words import counted

WITH_INTERVALS = ["f1", "macro_f1", "strict_f1"]
CONSISTENCY = ["uniqueness", "transitivity"]


def overview(systems: Mapping[str, Scored]) -> str:
    """Write a table of the main scores of each system and baseline, all on the same pairs."""
    first = next(iter(systems.values()))
    rows = {with_coverage(name, each.covers): each.figures for name, each in systems.items()}
    rows |= first.baselines
    lines = [["", *WITH_INTERVALS, *CONSISTENCY]]
    for name, figures in rows.items():
        scores = figures.scores | figures.intervals
        cells = [_with_interval(scores, score) for score in WITH_INTERVALS]
        cells += [figure(figures.consistency[measure]) for measure in CONSISTENCY]
        lines.append([name, *cells])
    remarks = [line for name, scored in systems.items() for line in _what_counts(name, scored)]
    return "\n".join([aligned(lines), "", *_conditions(first), *remarks])


def details(name: str, scored: Scored) -> str:
    """Write one system's scores by label, its confusion matrix, and what was not scored."""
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
    """List the predictions that matched nothing, by cause. The text is empty if all matched."""
    counts = dict(scored.unmatched)
    if scored.outside:
        counts[f"predicted pair outside the set {scored.pair_set}"] = scored.outside
    if scored.absent:
        reason = "pair that the baselines answer and the predictions do not name"
        counts[reason] = scored.absent
    lines = [f"{reason}: {count:,}" for reason, count in counts.items()]
    return "\n  ".join([f"{name}, what did not match:", *lines]) if lines else ""


def verdict(names: tuple[str, str], test: Record, documents: int) -> str:
    """State the difference in F1 between two systems, and the result of their paired test."""
    difference = f"F1 of {names[0]} minus F1 of {names[1]}: {test['difference']:+.3f}"
    line = f"{difference}, p = {test['p']:.4f} in a paired test over the documents."
    if shared := test.get("shared_notes"):
        documents = shared["documents"]
        line += (
            f"\nOn the {counted(documents, 'note')} that both cover, F1 is {shared['first']:.3f} "
            f"against {shared['second']:.3f}: {shared['difference']:+.3f}, p = {shared['p']:.4f}."
        )
    if documents < FEW_DOCUMENTS:
        return f"{line}\nWith fewer than {FEW_DOCUMENTS} documents, no p is below 0.05."
    return line


def _what_counts(name: str, scored: Scored) -> Iterator[str]:
    """Yield remarks on predictions outside the gold pairs, and on notes that a system lacks."""
    if scored.outside_gold:
        official = "those in the set" if scored.pair_set else "them"
        counted_by = f" The official scores and consistency count {official}."
        yield (
            f"{name}: {scored.outside_gold:,} of {scored.predicted:,} predicted pairs lie outside "
            "the gold pairs. Precision, recall and F1 leave them out."
            + ("" if scored.pair_set == "gold" else counted_by)
        )
    if scored.covers:
        yield f"{name}: only {scored.covers} are covered, and the others count against recall."
    if scored.shared_notes:
        baselines = ", ".join(f"{r['other']} {r['other_f1']:.3f}" for r in scored.shared_notes)
        yield f"  On those notes alone, F1 is {scored.shared_notes[0]['f1']:.3f} ({baselines})."


def _conditions(scored: Scored) -> list[str]:
    """Return the lines that say which pairs were scored, and how to read the table."""
    documents = "1 document" if scored.documents == 1 else f"{scored.documents:,} documents"
    lines = [f"Gold pairs: {scored.gold_pairs:,} in {documents}."]
    if scored.pair_set:
        lines.append(f"The predictions and the baselines keep to the set {scored.pair_set}.")
    else:
        lines.append("The baselines answer the gold pairs.")
    lines.append(f"The baseline {DISTANCE} counted its labels in: {scored.distance_from}")
    if scored.documents < FEW_DOCUMENTS:
        lines.append(f"There are no 95% intervals, since they need {FEW_DOCUMENTS} documents.")
    else:
        lines.append("Brackets hold 95% intervals.")
    return lines


def _with_interval(row: Record, score: str) -> str:
    """Write a score with its 95% interval in brackets, if it has one."""
    low, high = row[f"{score}_low"], row[f"{score}_high"]
    return figure(row[score]) + ("" if low is None else f" [{figure(low)}, {figure(high)}]")
