"""Each note's spans and arrows as mentions and links.

A document that nobody has opened is not read. One that is not marked as finished is read with a
warning.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from tempre.config.dataset_config import IGNORE, type_name
from tempre.corpora.common.annotations import (
    MENTION_TYPES,
    Standoff,
    TextBound,
    Tie,
    add_annotations,
    vocabulary_of,
)
from tempre.corpora.common.document_drafts import (
    UNFINISHED,
    Draft,
    Entry,
    LinkTypes,
    QuotingReason,
    Source,
    Tally,
)
from tempre.corpora.common.offsets import lies_on_words, trimmed
from tempre.corpora.common.type_names import COMMON_LINK_TYPES, UNLABELLED
from tempre.corpora.common.typed_labels import TypedLabels
from tempre.corpora.uima.archives import Archives
from tempre.corpora.uima.cas import Content, Marked, read_cas
from tempre.corpora.uima.link_layers import choose_layers
from tempre.corpora.uima.uima_files import Note, find_files, find_notes
from tempre.errors import TempreError

LINK_TYPES: LinkTypes = COMMON_LINK_TYPES
ENDINGS = re.compile(r"(?<=.)(\.(txt|xmi|xml|json|tsv|html|pdf))+$", re.IGNORECASE)


def files(source: Source) -> list[Path]:
    return find_files(source.path)


def read(source: Source, tally: Tally) -> Iterator[Entry]:
    with Archives() as archives:
        notes = list(find_notes(source, archives, tally))
        contents = _read_contents(notes, source)
    if not notes:
        return
    vocabulary = vocabulary_of(source)
    arrows = (arrow for content in contents for arrow in content.arrows)
    layers = choose_layers(arrows, source.dataset.link_layers, vocabulary.links, str(source.path))
    typed = TypedLabels()
    drafts = []
    for note, content in zip(notes, contents, strict=True):
        # The title comes before the file's name, which can be an annotator's.
        id = ENDINGS.sub("", note.name or content.title or note.cas.name)
        draft = Draft(id, note.split, note.cas.place)
        if note.is_unfinished:
            draft.tally.noticed[UNFINISHED] += 1
        bounds = {
            id: TextBound(_type(marked, source), (trimmed(content.text, marked.span),))
            for id, marked in content.spans.items()
        }
        ties = list(_ties(content, layers, draft.tally))
        for tie in ties:
            if tie.type not in (UNLABELLED, *layers) and not vocabulary.links.knows(tie.type):
                typed.add(tie.type, content.text, f"document {id}")
        drafts.append((draft, Standoff(bounds, ties=ties), content))
    for draft, standoff, content in drafts:
        standoff.withhold(typed)
        add_annotations(draft, standoff, vocabulary)
        _check_offsets(draft, content)
        yield draft.finish(content.text)


def _read_contents(notes: Sequence[Note], source: Source) -> list[Content]:
    """Read the CAS of every note, keeping all spans of each built-in layer that has any link.

    Otherwise the links would choose among its spans.
    """
    mapped = {type for type, kind in source.dataset.mention_types.items() if kind != IGNORE}
    wanted = {type_name("NamedEntity"), *mapped}
    contents = [read_cas(note.cas, note.type_system, wanted) for note in notes]
    spans = (marked for content in contents for marked in content.spans.values())
    linked = {type_name(marked.layer) for marked in spans if marked.is_built_in}
    if linked <= wanted:
        return contents
    return [read_cas(note.cas, note.type_system, wanted | linked) for note in notes]


def _type(marked: Marked, source: Source) -> str:
    """Return a span's type: one of its labels or its layer, preferring one with a known meaning.

    Those that the dataset maps come first, and then those that need no mapping.
    """
    labels = [label for of_feature in marked.labels.values() for label in of_feature]
    known = [
        label
        for label in [*labels, marked.layer]
        if type_name(label) in source.dataset.mention_types
    ]
    known += [label for label in [marked.layer, *labels] if type_name(label) in MENTION_TYPES]
    # The other features mostly hold words or dates of the note.
    return [*known, *marked.labels.get("label", ()), marked.layer][0]


def _ties(content: Content, layers: Mapping[str, str | None], tally: Tally) -> Iterator[Tie]:
    """Yield a link for each label of each arrow in the chosen layers, and count other arrows."""
    for arrow in content.arrows:
        if arrow.layer not in layers:
            wording = f"link of the layer {arrow.layer}, not read"
            without_label = "link of another layer, not read"
            tally.noticed[QuotingReason(wording, arrow.layer, without_label)] += 1
            continue
        feature = layers[arrow.layer]
        labels = arrow.labels.get(feature) if feature else [arrow.layer]
        for label in labels or [UNLABELLED]:
            yield Tie(label, (arrow.source, arrow.target))


def _check_offsets(draft: Draft, content: Content) -> None:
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
        draft.tally.noticed["mention that does not lie on whole words"] += misfits
