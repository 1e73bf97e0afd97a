"""What enforcement did to a system's predictions, and how far its ties move F1."""

from collections import Counter
from typing import Any

import pandas as pd

from tempre.core.relations import Relation
from tempre.core.tables import find_pairs
from tempre.evaluation.link_arrays import masks_of
from tempre.evaluation.scores import Labels, align, count_together, is_exact, scores

CHANGES = ["changed", "overruled", "repaired", "broken", "lost"]


def spread(gold: pd.DataFrame, labellings: pd.DataFrame) -> dict[str, float | None]:
    """Return the lowest and the highest F1 over the seeds, or nothing for a single seed."""
    if labellings["seed"].nunique() < 2:
        return {}
    f1 = [scores(align(gold, own))["f1"] for _, own in labellings.groupby("seed")]
    return {"f1_min": min(f1), "f1_max": max(f1)}


def changes(gold: pd.DataFrame, before: pd.DataFrame, after: pd.DataFrame) -> dict[str, int]:
    """Count the pairs that enforcement changed, overruled, repaired, broke or lost."""
    counts = Counter(dict.fromkeys(CHANGES, 0))
    rows = find_pairs(before, after)
    both = masks_of(before)[rows >= 0], masks_of(after)[rows[rows >= 0]]
    for (said, kept), count in count_together(*both).items():
        coarse = {Relation(name).coarse for name in kept}
        counts["changed"] += count * (said not in (kept, coarse))
        counts["overruled"] += count * (bool(said) and said.isdisjoint({*kept, *coarse}))

    old, new = align(gold, before), align(gold, after)
    outcomes = count_together(old["gold"], old["predicted"], new["predicted"])
    for (labels, was, now), count in outcomes.items():
        was_right, is_right = _is_right(labels, was), _is_right(labels, now)
        counts["repaired"] += count * (is_right and not was_right)
        counts["broken"] += count * (was_right and not is_right)
        counts["lost"] += count * (bool(labels & was) and not was_right and not is_right)
    return dict(counts)


def _is_right(gold: Labels, predicted: Labels) -> bool:
    """Tell whether a pair has exactly one right label, or none if gold calls it vague."""
    return is_exact(gold, predicted) if gold else not predicted


def proof(solves: pd.DataFrame) -> dict[str, Any]:
    """Summarise how the documents were solved, and how many are not proven optimal in some seed.

    The time is that of one seed, summed over the documents.
    """
    runs = len(solves) / solves["document"].nunique()
    return {
        "solver": " and ".join(sorted({*solves["solver"]} - {"none"})) or "none",
        "documents": solves["document"].nunique(),
        "unproven": solves.loc[solves["gap"] > 0, "document"].nunique(),
        "gap": float(solves["gap"].max()),
        "seconds": round(float(solves["seconds"].sum() / runs), 2),
    }
