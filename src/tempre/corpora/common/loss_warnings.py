"""The warnings about a corpus's dropped links, unknown labels and doubtful annotations."""

import math
import shlex
from collections import Counter
from collections.abc import Mapping
from typing import get_args

import yaml

from tempre.config.dataset import LinkMeaning
from tempre.corpora.common.tally import (
    ABSENT_DOCUMENT,
    BOTH_THYMES,
    OF_OTHERS,
    OLDER_GROUND_TRUTH,
    ONLY_IMPORTS,
    OTHER_WORKSHEET,
    UNDIRECTED,
    UNFINISHED,
    UNKNOWN_KIND,
    UNKNOWN_TYPE,
    UNNAMED_TYPE,
    WITHHELD_TYPE,
    Tally,
)

NOTABLE_SHARE = 0.1
MOST_REASONS = 5
ADVICE = {
    UNDIRECTED: "Such links are dropped. Draw them again as arrows with one head.",
    UNFINISHED: "Such notes are read as they are, so their gold links may be incomplete.",
    OF_OTHERS: "Such documents are left out. To read them, add their annotators to 'annotators'.",
    OTHER_WORKSHEET: "If one holds pairs, give it the columns document, source, target, relation.",
    OLDER_GROUND_TRUTH: (
        "Label Studio also marks imports as ground truth. To read a person's annotation instead, "
        "name them in 'annotators'."
    ),
    BOTH_THYMES: "To read THYME 1, give a folder without THYME 2's files.",
    UNNAMED_TYPE: "Such links are dropped. Map their labels in 'link_types'.",
    WITHHELD_TYPE: "Such links are dropped. Correct their labels, or map them in 'link_types'.",
    UNKNOWN_KIND: "Map each kind to event, time or ignore in 'mention_types'.",
    ONLY_IMPORTS: "If people made the imports, add 'imported' to the 'annotators'.",
}
"""What to do about each reason that gets a warning however rare, since gold may be affected."""
MOST_LABELS = 100
PLACEHOLDER = "MEANING"
"""What stands for a label's meaning in advice. A wrong guess would be pasted into the config."""


def count_links(link_types: Mapping[str, int], dropped: Mapping[str, int]) -> tuple[int, int]:
    """Return the number of temporal links that were dropped, and the number of all of them."""
    total = sum(link_types.values()) + dropped.get(ABSENT_DOCUMENT, 0)
    return sum(_of_links(dropped).values()), total


def loss(lost: int, total: int, other_split: str | None = None) -> str | None:
    """Return a message that says how many links were dropped, or None if at most a tenth were."""
    if lost <= NOTABLE_SHARE * total:
        return None
    if other_split:
        return (
            f"{lost:,} of the {total:,} temporal links of the split '{other_split}' "
            f"({lost / total:.1%}) are dropped on reading, so only a part of it can be learned from"
        )
    return (
        f"{lost:,} of the corpus's {total:,} temporal links ({lost / total:.1%}) were dropped on "
        "reading, so scores cover only a part of it"
    )


def loss_warning(tally: Tally, other_split: str | None = None) -> str | None:
    """Return a warning with the commonest reasons if over a tenth of the links were dropped."""
    if not (message := loss(*count_links(tally.link_types, tally.dropped), other_split)):
        return None
    reasons = sorted(_of_links(tally.dropped).items(), key=lambda each: -each[1])
    lines = [f"{reason}: {count:,}" for reason, count in reasons[:MOST_REASONS]]
    if len(reasons) > MOST_REASONS:
        lines.append(f"and {len(reasons) - MOST_REASONS} more reasons, which `tempre corpus` lists")
    return "\n  ".join([f"WARNING: {message}", *lines])


def advice_for(reason: str) -> str:
    """Return what a user can do about a reason in a `Tally`, or an empty string."""
    return next((advice for start, advice in ADVICE.items() if reason.startswith(start)), "")


def annotation_warnings(tally: Tally, other_splits: Mapping[str, Tally]) -> list[str]:
    """Return a warning with the count and the advice for each reason in `ADVICE`, by split."""
    warnings = []
    for where, each in _by_split(tally, other_splits):
        for reason, count in (each.dropped + each.noticed).items():
            if advice := advice_for(reason):
                warnings.append(f"WARNING: {reason}: {count:,}{where}. {advice}")
    return warnings


def unknown_labels(
    tally: Tally, other_splits: Mapping[str, Tally], link_types: Mapping[str, str]
) -> str | None:
    """List the unknown link labels with their counts and how to map them, or return None."""
    counts: dict[str, list[str]] = {}
    for where, each in _by_split(tally, other_splits):
        for label, count in _unknown(each).most_common():
            counts.setdefault(label, []).append(f"{count:,}{where}")
    if not counts:
        return None
    labels = list(counts)[:MOST_LABELS]
    lines = [f"{label}: {', and '.join(counts[label])}" for label in labels]
    if len(counts) > MOST_LABELS:
        lines.append(f"and {len(counts) - MOST_LABELS:,} more labels")

    wanted = {**link_types, **dict.fromkeys(labels, PLACEHOLDER)}
    in_config = yaml.safe_dump(
        wanted, default_flow_style=True, sort_keys=False, allow_unicode=True, width=math.inf
    )
    as_options = shlex.join(f"{label}={meaning}" for label, meaning in wanted.items())
    lines += [
        "To keep these links, say what each label means,",
        f"in the dataset's config:  link_types: {in_config.strip()}",
        f"on the command line:      --link-types {as_options}",
        f"where {PLACEHOLDER} is one of {', '.join(get_args(LinkMeaning))}",
    ]
    return "\n  ".join(lines)


def losses_in(other_splits: Mapping[str, Tally]) -> dict[str, str]:
    """Map each split that lost over a tenth of its links to a message for the report."""
    messages = {
        split: loss(*count_links(tally.link_types, tally.dropped), split)
        for split, tally in other_splits.items()
    }
    return {split: message for split, message in messages.items() if message}


def _by_split(tally: Tally, other_splits: Mapping[str, Tally]) -> list[tuple[str, Tally]]:
    """Return each split's tally after the words that name it, which the chosen split lacks."""
    others = [(f" in the split '{split}'", each) for split, each in other_splits.items()]
    return [("", tally), *others]


def _unknown(tally: Tally) -> Counter[str]:
    """Count the dropped links by their unknown label."""
    labels: Counter[str] = Counter()
    for reason, count in tally.dropped.items():
        if reason.startswith(UNKNOWN_TYPE):
            labels[reason.removeprefix(f"{UNKNOWN_TYPE} ")] = count
    return labels


def _of_links(dropped: Mapping[str, int]) -> dict[str, int]:
    """Return only those counts of dropped things that are about links."""
    return {reason: n for reason, n in dropped.items() if n and reason.startswith("link ")}
