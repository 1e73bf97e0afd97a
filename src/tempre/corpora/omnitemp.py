"""OmniTemp's JSON, which also holds MATRES, TimeBank-Dense and NarrativeTime.

The text is the tokens joined by spaces. A mention whose `axisType` is `not_event` is left out. The
labels compare start points, unless a file of any split has includes, is_included or overlap.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from pydantic import ConfigDict, Field

from tempre.core.documents import Mention, Span
from tempre.core.relations import SCHEME_RELATIONS, Label, Relation
from tempre.corpora.common.drafts import Draft, Entry, LinkTypes, Source
from tempre.corpora.common.files import files_under, read_text, split_by_folder
from tempre.corpora.common.tally import MISPLACED, Tally
from tempre.corpora.common.type_names import TypeNames
from tempre.corpora.jsonl import Id, Text, parse_json
from tempre.errors import TempreError
from tempre.util.validation import Lenient, validate

LINK_TYPES: LinkTypes = {
    **{relation.upper(): relation for relation in Relation},
    "EQUAL": Relation.SIMULTANEOUS,
    "OVERLAP": Label.OVERLAP,
    **dict.fromkeys(["VAGUE", "UNCERTAIN"], None),
}


class _Object(Lenient):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)


class _Mention(_Object):
    id: Id = Field(alias="m_id")
    positions: list[int] = Field(alias="tokens_ids")
    words: str | None = Field(None, alias="tokens")
    axis: str = Field("main", alias="axisType")


class _Pair(_Object):
    first: Id = Field(alias="_firstId")
    second: Id = Field(alias="_secondId")
    relation: Text = Field("", alias="_relation")


class _File(_Object):
    tokens: list[Text]
    mentions: list[_Mention] = Field(alias="allMentions")
    pairs: list[_Pair] = Field(alias="allPairs")


def files(source: Source) -> list[Path]:
    """Return the JSON files, each of which is one document."""
    return [path for path in files_under(source.path) if path.suffix.lower() == ".json"]


def read(source: Source, tally: Tally) -> Iterator[Entry]:
    """Yield the documents, with the scheme `start-points` if all their labels allow it.

    The files do not say what their labels compare, but no start point includes another.
    """
    names = TypeNames(LINK_TYPES, source.dataset.link_types)
    entries = [_entry(path, source.path, names) for path in files(source)]
    found = {link.relation for entry in entries for link in entry.document.links}
    if found <= {*SCHEME_RELATIONS["start-points"], None}:
        for entry in entries:
            entry.document = replace(entry.document, scheme="start-points")
    yield from entries


def _entry(path: Path, root: Path, names: TypeNames) -> Entry:
    """Read one OmniTemp JSON file as a document with its events and links."""
    draft = Draft(path.stem, split_by_folder(path, root), str(path))
    content = validate(_File, parse_json(read_text(path), draft.place), draft.place, private=True)
    text = " ".join(content.tokens)
    starts = [0, *accumulate(len(token) + 1 for token in content.tokens)]
    misplaced = []
    for mention in content.mentions:
        if mention.axis.lower() == "not_event":
            draft.tally.noticed["word that is marked as not an event"] += 1
        elif _is_there(mention, content.tokens):
            (start, end), *rest = _spans(mention.positions, starts)
            draft.add_mention(Mention(start, end, mention.id, "event", rest=tuple(rest)), "event")
        else:
            misplaced.append(mention.id)
            draft.tally.mention_types["event"] += 1
            draft.tally.dropped[MISPLACED] += 1
    if len(misplaced) > len(draft.mentions):
        raise TempreError(
            f"{path}: most mentions, such as '{misplaced[0]}', do not have their words at their "
            "'tokens_ids', which count the tokens from 0"
        )
    for pair in content.pairs:
        names.add_link(draft, pair.first, pair.second, pair.relation)
    return draft.finish(text)


def _is_there(mention: _Mention, tokens: Sequence[str]) -> bool:
    """Tell whether a mention's token indices exist and hold the words that it states."""
    if not mention.positions or not all(0 <= index < len(tokens) for index in mention.positions):
        return False
    found = " ".join(tokens[position] for position in mention.positions)
    return mention.words is None or "".join(found.split()) == "".join(mention.words.split())


def _spans(positions: Sequence[int], starts: Sequence[int]) -> list[Span]:
    """Convert token indices to character spans, one for each run of consecutive tokens."""
    covered = set(positions)
    firsts = sorted(position for position in covered if position - 1 not in covered)
    lasts = sorted(position for position in covered if position + 1 not in covered)
    return [
        (starts[first], starts[last + 1] - 1) for first, last in zip(firsts, lasts, strict=True)
    ]
