"""The counts of what a reader found, dropped and noticed, and the reasons that readers share."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Self

from tempre.corpora.common.typed_labels import is_harmless

OUTSIDE = "mention with an empty span or one outside the text"
MISPLACED = "mention whose text is not at its offsets"
NOT_ON_WORDS = "mention that does not lie on whole words"
UNANNOTATED_TEXT = "text file without annotations"
NON_MENTION = "link to a non-mention"
OTHER_SPAN = "span that is not a mention"
ABSENT_DOCUMENT = "link of a document that is not there"
UNKNOWN_TYPE = "link of the unknown type"
"""The beginning of a reason, which the type's name completes."""
UNNAMED_TYPE = "link of an unknown type, which `tempre corpus` names"
WITHHELD_TYPE = "link whose unknown label is not shown, since it may be words of the note"
UNKNOWN_KIND = "mention of a kind that is not in 'mention_types', read as an event"
UNDIRECTED = "link without a direction, though its type has one"
UNFINISHED = "note whose annotation is not marked as finished"
OF_OTHERS = "document that none of the 'annotators' annotated"
ONLY_IMPORTS = "task with only imported annotations that no person submitted, not read"
OLDER_GROUND_TRUTH = "note whose ground truth is read in place of a later annotation"
OTHER_WORKSHEET = "worksheet without the columns of a sheet of pairs, not read"
BOTH_THYMES = "note with files of THYME 1 and of THYME 2, of which THYME 2's is read"


class QuotingReason(str):
    """A reason in a `Tally` that quotes a label of the corpus, which may be words of a note."""

    shareable: str
    """The same reason, without the label unless that is made of harmless words."""

    def __new__(cls, wording: str, label: str = "", without_label: str = "") -> Self:
        reason = super().__new__(cls, wording)
        reason.shareable = wording if is_harmless(label) else without_label
        return reason


def non_mention(type: str) -> QuotingReason:
    """Return the reason that is counted when a span of this type is skipped as no mention."""
    wording = f"span of the type {type} that is not a mention"
    return QuotingReason(wording, type, OTHER_SPAN)


@dataclass
class Tally:
    """Counts of what a reader found, dropped and noticed."""

    mention_types: Counter[str] = field(default_factory=Counter)
    link_types: Counter[str] = field(default_factory=Counter)
    """The mentions and links are counted by the format's own names, before any is dropped."""
    dropped: Counter[str] = field(default_factory=Counter)
    """What was dropped, by reason. The reason for dropping a link begins with `link`."""
    noticed: Counter[str] = field(default_factory=Counter)
    """What is odd but kept, and what has nothing to do with time."""

    def add(self, other: "Tally") -> None:
        """Add another tally's counts to this one."""
        for name, counts in vars(self).items():
            counts.update(+getattr(other, name))

    def without_labels(self) -> "Tally":
        """Return the same counts without any text that comes from the corpus."""
        return Tally(
            Counter(all=self.mention_types.total()),
            Counter(all=self.link_types.total()),
            _shareable(self.dropped),
            _shareable(self.noticed),
        )


def _shareable(reasons: Counter[str]) -> Counter[str]:
    """Return the counts by reason, without the quoted labels that may be words of a note."""
    counts = Counter[str]()
    for reason, count in reasons.items():
        counts[reason.shareable if isinstance(reason, QuotingReason) else reason] += count
    return counts
