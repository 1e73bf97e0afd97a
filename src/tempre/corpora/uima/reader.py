"""Reading each note of an export as a document.

A document that nobody has opened is not read. One that is not marked as finished is read with a
warning.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from tempre.config.dataset import IGNORE, type_name
from tempre.corpora.common.annotations import (
    MENTION_TYPES,
    RawLink,
    RawMention,
    Standoff,
    add_annotations,
    vocabulary_of,
)
from tempre.corpora.common.drafts import Draft, Entry, LinkTypes, Source
from tempre.corpora.common.offsets import lies_on_words, trimmed
from tempre.corpora.common.tally import NOT_ON_WORDS, UNFINISHED, QuotingReason, Tally
from tempre.corpora.common.type_names import COMMON_LINK_TYPES, UNLABELLED
from tempre.corpora.common.typed_labels import TypedLabels
from tempre.corpora.uima.archives import Archives
from tempre.corpora.uima.cas import CasContent, CasMention, read_cas
from tempre.corpora.uima.link_layers import choose_layers
from tempre.corpora.uima.note_files import Note, find_files, find_notes
from tempre.errors import TempreError

LINK_TYPES: LinkTypes = COMMON_LINK_TYPES
ENDINGS = re.compile(r"(?<=.)(\.(txt|xmi|xml|json|tsv|html|pdf))+$", re.IGNORECASE)


def files(source: Source) -> list[Path]:
    """Return the export's CAS files, type systems and archives."""
    return find_files(source.path)


def read(source: Source, tally: Tally) -> Iterator[Entry]:
    """Yield a document for each note of the export, from the chosen annotator's CAS."""
    with Archives() as archives:
        notes = list(find_notes(source, archives, tally))
        contents = _read_contents(notes, source)
    if not notes:
        return
    vocabulary = vocabulary_of(source)
    stored = (link for content in contents for link in content.links)
    layers = choose_layers(stored, source.dataset.link_layers, vocabulary.links, str(source.path))
    typed = TypedLabels()
    drafts = []
    for note, content in zip(notes, contents, strict=True):
        # The title comes before the file's name, which can be an annotator's.
        id = ENDINGS.sub("", note.name or content.title or note.cas.name)
        draft = Draft(id, note.split, note.cas.place)
        if note.is_unfinished:
            draft.tally.noticed[UNFINISHED] += 1
        mentions = {
            id: RawMention(_type(mention, source), (trimmed(content.text, mention.span),))
            for id, mention in content.mentions.items()
        }
        links = list(_links(content, layers, draft.tally))
        for link in links:
            if link.type not in (UNLABELLED, *layers) and not vocabulary.links.knows(link.type):
                typed.add(link.type, content.text, f"document {id}")
        drafts.append((draft, Standoff(mentions, links=links), content))
    for draft, standoff, content in drafts:
        standoff.withhold(typed)
        add_annotations(draft, standoff, vocabulary)
        _check_offsets(draft, content)
        yield draft.finish(content.text)


def _read_contents(notes: Sequence[Note], source: Source) -> list[CasContent]:
    """Read the CAS of every note, keeping all spans of each built-in layer that has any link.

    Otherwise the links would choose among its spans.
    """
    mapped = {type for type, kind in source.dataset.mention_types.items() if kind != IGNORE}
    wanted = {type_name("NamedEntity"), *mapped}
    contents = [read_cas(note.cas, note.type_system, wanted) for note in notes]
    spans = (mention for content in contents for mention in content.mentions.values())
    linked = {type_name(mention.layer) for mention in spans if mention.is_built_in}
    if linked <= wanted:
        return contents
    return [read_cas(note.cas, note.type_system, wanted | linked) for note in notes]


def _type(mention: CasMention, source: Source) -> str:
    """Return a span's type: one of its labels or its layer, preferring one with a known meaning.

    Those that the dataset maps come first, and then those that need no mapping.
    """
    labels = [label for of_feature in mention.labels.values() for label in of_feature]
    known = [
        label
        for label in [*labels, mention.layer]
        if type_name(label) in source.dataset.mention_types
    ]
    known += [label for label in [mention.layer, *labels] if type_name(label) in MENTION_TYPES]
    # The other features mostly hold words or dates of the note.
    return [*known, *mention.labels.get("label", ()), mention.layer][0]


def _links(
    content: CasContent, layers: Mapping[str, str | None], tally: Tally
) -> Iterator[RawLink]:
    """Yield a link for each label of each link in the chosen layers, and count the others."""
    for link in content.links:
        if link.layer not in layers:
            wording = f"link of the layer {link.layer}, not read"
            without_label = "link of another layer, not read"
            tally.noticed[QuotingReason(wording, link.layer, without_label)] += 1
            continue
        feature = layers[link.layer]
        labels = link.labels.get(feature) if feature else [link.layer]
        for label in labels or [UNLABELLED]:
            yield RawLink(label, (link.source, link.target))


def _check_offsets(draft: Draft, content: CasContent) -> None:
    """Count the mentions that are not on word boundaries, and fail if the text seems changed.

    A CAS does not repeat a span's words, so a shift shows only at the edges of words.
    """
    misfits = sum(not lies_on_words(content.text, mention.spans[0]) for mention in draft.mentions)
    is_edited = content.stated_length not in (None, len(content.text))
    if misfits > (0 if is_edited else max(1, len(draft.mentions) / 2)):
        raise TempreError(
            f"{draft.place}: {misfits} of {len(draft.mentions)} mentions do not lie on whole "
            "words; was the text changed after it was annotated?"
        )
    if misfits:
        draft.tally.noticed[NOT_ON_WORDS] += misfits
