"""An annotation tool's spans and links as mentions and relations. Every lab names its own types."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

from tempre.config.dataset import IGNORE, MentionMeaning, type_name
from tempre.core.documents import Kind, Link, Mention, Span
from tempre.corpora.common.drafts import Draft, Source
from tempre.corpora.common.tally import MISPLACED, NON_MENTION, OTHER_SPAN, UNDIRECTED, non_mention
from tempre.corpora.common.type_names import COMMON_LINK_TYPES, LONGEST_SHOWN, TypeNames
from tempre.corpora.common.typed_labels import TypedLabels

NOT_TEMPORAL = (
    *("CAUSE", "CO_OCCURRENCE", "COREF", "COREFERENCE"),
    *("EQUIV", "IDENTICAL", "MODIFY", "SUB_PROCEDURE"),
)
TIMES = ("DATE", "DOCTIME", "DURATION", "SECTIONTIME", "TIME", "TIMEX", "TIMEX3")
MENTION_TYPES: Mapping[str, MentionMeaning] = {"EVENT": "event", **dict.fromkeys(TIMES, "time")}
LEAST_SHIFTED = 2


class RawMention(NamedTuple):
    """A span as an annotation tool stores it. Its type decides whether it becomes a `Mention`."""

    type: str
    spans: tuple[Span, ...]
    text: str = ""
    line: int = 0


class RawLink(NamedTuple):
    """A link as an annotation tool stores it. Its type decides whether it becomes a `Link`.

    It goes from its first end to its second. A group has any size, and no direction.
    """

    type: str
    ends: tuple[str, ...]
    is_group: bool = False


@dataclass
class Standoff:
    """A note's spans and links as an annotation tool stores them, before types are interpreted."""

    mentions: dict[str, RawMention] = field(default_factory=dict)
    triggers: dict[str, str] = field(default_factory=dict)
    """Maps the id of each of brat's events to the id of its span."""
    links: list[RawLink] = field(default_factory=list)

    def withhold(self, link_labels: TypedLabels, span_labels: TypedLabels | None = None) -> None:
        """Replace the unknown labels that may be words of a note, so that no count quotes them."""
        self.links = [link._replace(type=link_labels.shown(link.type)) for link in self.links]
        if span_labels:
            for id, mention in self.mentions.items():
                self.mentions[id] = mention._replace(type=span_labels.shown(mention.type))


class Vocabulary(NamedTuple):
    """What a corpus's link labels and span types mean."""

    links: TypeNames
    kinds: Mapping[str, MentionMeaning]

    def kind_of(self, type: str, is_linked: bool, draft: Draft) -> Kind | None:
        """Return whether a span is an event or a time, or count it as no mention and return None.

        A span of an unknown type is a mention only if it has a temporal link.
        """
        meaning = self.kinds.get(type_name(type))
        if meaning is None and is_linked:
            draft.unmapped.linked += 1
            return "time" if type_name(type) in TIMES else "event"
        if meaning is None:
            draft.unmapped.unlinked += 1
        elif meaning != IGNORE:
            return meaning
        draft.tally.noticed[non_mention(type[:LONGEST_SHOWN]) if self.kinds else OTHER_SPAN] += 1
        return None


def vocabulary_of(source: Source) -> Vocabulary:
    """Return the common meanings of link labels and span types, overridden by the dataset's."""
    links = TypeNames(COMMON_LINK_TYPES, source.dataset.link_types, NOT_TEMPORAL)
    return Vocabulary(links, {**MENTION_TYPES, **source.dataset.mention_types})


def is_shifted(mentions: Mapping[str, RawMention], misplaced: Collection[str]) -> bool:
    """Tell whether the misplaced spans suggest an edited text: most spans, or the last ones.

    An edit of the text moves every span after it, while a flaw in the annotations hits one.
    """
    last = sorted(mentions, key=lambda id: mentions[id].spans)[-LEAST_SHIFTED:]
    return 2 * len(misplaced) > len(mentions) or (bool(misplaced) and {*last} <= {*misplaced})


def add_annotations(
    draft: Draft, standoff: Standoff, vocabulary: Vocabulary, misplaced: Collection[str] = ()
) -> None:
    """Add a note's spans and links to the draft as mentions and relations.

    A span is a mention if the vocabulary has its type, or else if it is in a temporal link.
    """
    if not standoff.mentions:
        draft.tally.noticed["note without any span"] += 1
    for id in misplaced:
        draft.tally.mention_types[standoff.mentions.pop(id).type] += 1
        draft.tally.dropped[MISPLACED] += 1
    links = [link for link in standoff.links if vocabulary.links.admit(link.type, draft.tally)]
    linked = {end for link in links for end in link.ends}
    ids = _add_mentions(draft, standoff, linked, vocabulary)
    for link in links:
        _add_links(draft, link, ids, vocabulary.links)


def _add_mentions(
    draft: Draft, standoff: Standoff, linked: set[str], vocabulary: Vocabulary
) -> dict[str, str]:
    """Add the spans that are mentions to the draft, and map span and event ids to mention ids.

    A mention is named as links name it: by its event, or by its span.
    """
    events: dict[str, list[str]] = {}
    for event, trigger in standoff.triggers.items():
        events.setdefault(trigger, []).append(event)
    ids: dict[str, str] = {}
    for id, raw in standoff.mentions.items():
        own = events.get(id, [])
        linked_events = [event for event in own if event in linked]
        kind = vocabulary.kind_of(raw.type, bool(linked_events) or id in linked, draft)
        if kind is None:
            continue
        names = linked_events or [id]
        if len(own) > 1 and type_name(raw.type) in vocabulary.kinds:
            # Each event of a shared span is a mention, so that links do not decide their number.
            names = linked_events + [event for event in own if event not in linked]
        elif linked_events:
            draft.unmapped.unlinked += len(own) - len(linked_events)
        (start, end), *rest = sorted(raw.spans)
        for name in names:
            draft.add_mention(Mention(start, end, name, kind, rest=tuple(rest)), raw.type)
            ids[name] = name
            ids.setdefault(id, name)
    return ids


def _add_links(draft: Draft, link: RawLink, ids: Mapping[str, str], names: TypeNames) -> None:
    """Add a link to the draft, or for a group, a link between every two mentions in it.

    A group is counted as one link.
    """
    relation = names.relation(link.type)
    members = [ids[end] for end in link.ends if end in ids]
    if link.is_group and relation and relation.inverse is not relation:
        draft.tally.dropped[UNDIRECTED] += 1
        return
    if len(members) < len(link.ends):
        draft.tally.dropped[NON_MENTION] += 1
    draft.links += [Link(first, second, relation) for first, second in combinations(members, 2)]
