"""What a corpus's names for links mean: a format's own, and over them a dataset's `link_types`."""

from collections.abc import Iterable, Mapping

from tempre.config.dataset import IGNORE, type_name
from tempre.core.documents import Link
from tempre.core.relations import READINGS, Reading, Relation
from tempre.corpora.common.drafts import Draft, LinkTypes
from tempre.corpora.common.tally import (
    UNKNOWN_TYPE,
    UNNAMED_TYPE,
    WITHHELD_TYPE,
    QuotingReason,
    Tally,
)
from tempre.corpora.common.typed_labels import Withheld

LONGEST_SHOWN = 80
UNLABELLED = "UNLABELLED"
"""The label given to a link that was drawn without one, so that it can be mapped too."""

COMMON_LINK_TYPES: LinkTypes = {
    **{name.upper(): reading for name, reading in READINGS.items()},
    "CONTAINS": Relation.INCLUDES,
    "CONTAINED_BY": Relation.IS_INCLUDED,
    "EQUAL": Relation.SIMULTANEOUS,
    "VAGUE": None,
}
"""The link labels that mean the same wherever they are used."""
IN_EVERY_FORMAT = ("BEFORE", "AFTER", "OVERLAP", "CONTAINS")


class TypeNames:
    """Maps link labels to relations, by a format's `known` ones and the user's `meanings`."""

    def __init__(
        self, known: LinkTypes, meanings: Mapping[str, str], not_temporal: Iterable[str] = ()
    ) -> None:
        self._relations = {name: COMMON_LINK_TYPES[name] for name in IN_EVERY_FORMAT}
        self._relations |= {type_name(name): reading for name, reading in known.items()}
        self._relations |= {
            name: COMMON_LINK_TYPES[type_name(meaning)]
            for name, meaning in meanings.items()
            if meaning != IGNORE
        }
        self._ignored = {*not_temporal} - meanings.keys()
        self._ignored |= {name for name, meaning in meanings.items() if meaning == IGNORE}

    def knows(self, type: str) -> bool:
        """Tell whether a link label has a meaning or is set to be ignored."""
        return type_name(type) in self._relations or self.ignores(type)

    def ignores(self, type: str) -> bool:
        """Tell whether links with this label are skipped as not temporal."""
        return type_name(type) in self._ignored

    def relation(self, type: str) -> Reading | None:
        """Return the relation that a known link label stands for, or None for vague."""
        return self._relations[type_name(type)]

    def admit(self, type: str, tally: Tally) -> bool:
        """Count a link under its label, and tell whether the label is a known temporal one.

        A link with an unknown label is also counted as dropped.
        """
        name, shown = type_name(type), type.strip().upper()[:LONGEST_SHOWN]
        if name in self._ignored:
            wording = f"link of the type {shown}, which is not temporal"
            tally.noticed[QuotingReason(wording, shown, "link that is not temporal")] += 1
            return False
        tally.link_types[shown or "other"] += 1
        if not name:
            tally.dropped["link without a known type"] += 1
        elif isinstance(type, Withheld):
            wording = f"{WITHHELD_TYPE} (first: {type.place})"
            tally.dropped[QuotingReason(wording, wording, WITHHELD_TYPE)] += 1
        elif name not in self._relations:
            wording = f"{UNKNOWN_TYPE} {name[:LONGEST_SHOWN]}"
            tally.dropped[QuotingReason(wording, name, UNNAMED_TYPE)] += 1
        return name in self._relations

    def add_link(self, draft: Draft, source: str, target: str, type: str) -> None:
        """Count a link, and add it to the draft if its label is a known temporal one."""
        if self.admit(type, draft.tally):
            draft.links.append(Link(source, target, self.relation(type)))
