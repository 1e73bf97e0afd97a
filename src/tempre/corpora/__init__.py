"""One reader per format, all giving `Document`. `FORMATS` in `config/dataset.py` lists them.

A reader is a module that fits `Reader`. `docs/extending.md` has an example.
"""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import Protocol

from tempre.config.dataset import FORMATS, Dataset
from tempre.core.documents import Document, TimemlLink
from tempre.core.relations import SCHEME_RELATIONS, Scheme
from tempre.core.stable_ids import digest_words
from tempre.corpora.common.drafts import Entry, LinkTypes, ScoredLink, Source
from tempre.corpora.common.files import SPLITS
from tempre.corpora.common.format_signatures import likely_formats, other_format
from tempre.corpora.common.linked_mentions import explain_mention_bias
from tempre.corpora.common.loss_warnings import (
    advice_for,
    annotation_warnings,
    loss_warning,
    unknown_labels,
)
from tempre.corpora.common.tally import Tally
from tempre.corpora.common.typed_labels import is_harmless
from tempre.errors import TempreError
from tempre.util.digests import digest, digest_files
from tempre.util.files import opening
from tempre.util.on_demand import OnDemand

ARCHIVES = (".gz", ".tgz", ".tar", ".zip")

log = logging.getLogger(__name__)


class Reader(Protocol):
    """What the module of each corpus format provides."""

    @property
    def LINK_TYPES(self) -> LinkTypes:
        """Return the relation that each of the format's link labels stands for."""

    def files(self, source: Source, /) -> list[Path]:
        """Return every file that `read` uses."""

    def read(self, source: Source, tally: Tally, /) -> Iterator[Entry]:
        """Yield the corpus's documents. `tally` takes the counts that belong to no one document."""


READERS: Mapping[str, Reader] = OnDemand(FORMATS, lambda name: import_module(f"{__name__}.{name}"))


@dataclass(frozen=True)
class Corpus:
    """The documents of one split of a corpus, with the counts of what was read and dropped."""

    documents: list[Document]
    tally: Tally = field(default_factory=Tally)
    splits: frozenset[str] = frozenset()
    """All the splits that the corpus has, whichever was read."""
    tlinks: dict[str, list[TimemlLink]] = field(default_factory=dict)
    """The TLINKs as written, for each document that was read with them."""
    other_splits: dict[str, Tally] = field(default_factory=dict)
    """The counts of the other splits, whose losses matter since systems learn from them."""
    left_out: list[Document] = field(default_factory=list)
    """The split's documents that have a fault, with their links as written."""
    link_types: Mapping[str, str] = field(default_factory=dict)
    """The dataset's `link_types`, with which the corpus was read."""
    mention_bias: str | None = None
    """Why its gold links decided which spans are mentions, if they did."""
    scores: Mapping[str, Sequence[ScoredLink]] = field(default_factory=dict)
    """The links of each document that came with a score."""

    def require_all_mentions(self, need: str) -> None:
        """Raise an error if only linked spans are mentions, since `need` would then be biased."""
        if self.mention_bias:
            raise TempreError(
                f"{need} cannot be used, since gold links chose which spans are mentions, and "
                f"scores would be too high. {self.mention_bias}"
            )

    def loss_warnings(self) -> list[str]:
        """Return the warnings about dropped links, unknown labels and doubtful annotations."""
        warnings = [loss_warning(self.tally)]
        warnings += [loss_warning(tally, split) for split, tally in self.other_splits.items()]
        if unknown := unknown_labels(self.tally, self.other_splits, self.link_types):
            warnings.append(f"WARNING: links with these unknown labels were dropped\n  {unknown}")
        warnings += annotation_warnings(self.tally, self.other_splits)
        return list(filter(None, warnings))

    def without_labels(self) -> "Corpus":
        """Return the corpus with counts that quote none of its labels, for logs and the report.

        A label that was typed by hand may be words of a note, and so may the name of a split.
        """
        others: dict[str, Tally] = {}
        for split, tally in self.other_splits.items():
            name = split if split in SPLITS else "other"
            others.setdefault(name, Tally()).add(tally.without_labels())
        known = {label: meaning for label, meaning in self.link_types.items() if is_harmless(label)}
        tally = self.tally.without_labels()
        return replace(self, tally=tally, other_splits=others, link_types=known)


def read_corpus(dataset: Dataset, path: Path, base: Path = Path()) -> Corpus:
    """Read the documents of the dataset's split, ordered by id. Its other paths start at `base`."""
    tally = Tally()
    entries = _read_entries(dataset, path, base, tally)
    _set_scheme(list(entries.values()), dataset.scheme)
    chosen = _in_split([entries[id] for id in sorted(entries)], dataset.split, path)
    chosen, invalid = _valid_and_invalid(_named(chosen, dataset.documents, path), dataset)
    for entry in invalid:
        tally.link_types.update(entry.tally.link_types)
        tally.dropped[f"document {entry.fault}"] += 1
        tally.dropped[f"link of a document {entry.fault}"] += entry.tally.link_types.total()
    for entry in chosen:
        tally.add(entry.tally)
    splits = frozenset(entry.split for entry in entries.values() if entry.split)
    tlinks = {entry.document.id: entry.tlinks for entry in chosen if entry.tlinks is not None}
    chosen_splits = {entry.split for entry in chosen}
    others = {split: Tally() for split in sorted(splits - chosen_splits)}
    for entry in entries.values():
        if entry.split in others:
            others[entry.split].add(entry.tally)
    documents = [entry.document for entry in chosen]
    left_out = [entry.document for entry in invalid]
    cause = explain_mention_bias(entries.values(), dataset.format)
    scores = {entry.document.id: entry.scores for entry in chosen}
    corpus = Corpus(
        documents, tally, splits, tlinks, others, left_out, dataset.link_types, cause, scores
    )
    if generated := [name for name in dataset.pairs if name != "gold"]:
        corpus.require_all_mentions(f"the pair set '{generated[0]}' of {path}")
    return corpus


def corpus_files(dataset: Dataset, path: Path, base: Path = Path()) -> list[Path]:
    """Return every file that reading the corpus would use."""
    with opening(path), _naming_the_format(path, dataset.format):
        return READERS[dataset.format].files(Source(path, dataset, base))


def digest_corpus_files(dataset: Dataset, path: Path, base: Path = Path()) -> str:
    """Hash the corpus's files with their paths, which can decide an id or a split."""
    files = corpus_files(dataset, path, base)
    with opening(path):
        return digest([digest_files(files), str(path.resolve()), sorted(map(str, files))])


def digest_corpus(dataset: Dataset, path: Path, base: Path = Path()) -> str:
    """Hash all that is read from the corpus, in all its splits, wherever its files lie."""
    tally = Tally()
    entries = _read_entries(dataset, path, base, tally)
    digests = {
        id: digest([repr(each.document), each.split, vars(each.tally), each.tlinks, each.fault])
        for id, each in entries.items()
    }
    return digest([digests, vars(tally)])


def require_links(documents: Sequence[Document], name: str) -> None:
    """Raise an error unless some document has a link that is not vague."""
    if not any(link.relation for document in documents for link in document.links):
        raise TempreError(
            f"{name} has no links, so nothing can be scored; check the split, and see with "
            "`tempre corpus` whether its links were dropped"
        )


def describe_missing_text(documents: Sequence[Document]) -> str | None:
    """Return the start of a message that counts the notes without text, or None if all have it."""
    if missing := [document.id for document in documents if document.lacks_text]:
        count = f"{len(missing)} of {len(documents)} notes"
        return f"the text is missing for {count}, such as {missing[0]}"
    return None


def require_text(documents: Sequence[Document], need: str) -> None:
    """Raise an error if any note lacks its text. `need` says in the message what needs it."""
    if missing := describe_missing_text(documents):
        raise TempreError(f"{missing}, and {need}; name the folder that holds it as 'text_path'")


def without_scored(
    documents: Sequence[Document], others: Sequence[Document], whose: str = "a scored note"
) -> list[Document]:
    """Return the documents that are safe to train on: those with no id or text of `others`.

    `whose` names the others in the warning.
    """
    ids = {other.id for other in others}
    texts = {digest_words(other) for other in others if any(map(str.isalnum, other.text))}
    kept = [note for note in documents if note.id not in ids and digest_words(note) not in texts]
    if left_out := len(documents) - len(kept):
        log.warning(
            "%d notes have the id or text of %s, so they are left out of training", left_out, whose
        )
    return kept


def _read_entries(dataset: Dataset, path: Path, base: Path, tally: Tally) -> dict[str, Entry]:
    """Read the documents of all splits by id, and refuse repeated ids or an empty corpus."""
    entries: dict[str, Entry] = {}
    with opening(path), _naming_the_format(path, dataset.format):
        for entry in READERS[dataset.format].read(Source(path, dataset, base), tally):
            first = entries.setdefault(entry.document.id, entry)
            if first is not entry:
                raise TempreError(
                    f"{entry.place}: this note has the same document id as {first.place}; remove "
                    "or rename one of them"
                )
        if not entries:
            raise TempreError(f"{path} holds no {dataset.format} documents{_why_none(path, tally)}")
        # One format's reader can find a text in another's files, but no links.
        has_links = any(entry.document.links for entry in entries.values())
        if not has_links and other_format(path, dataset.format):
            raise TempreError(f"{path} holds no links in the format {dataset.format}")
    return entries


def _why_none(path: Path, tally: Tally) -> str:
    """Return the end of an error message, with a hint at why no documents were found."""
    if passed_over := tally.noticed + tally.dropped:
        counts = "".join(f"; {reason}: {count:,}" for reason, count in passed_over.items())
        advice = " ".join(filter(None, map(advice_for, passed_over)))
        return f"{counts}. {advice}" if advice else counts
    is_packed = any(file.suffix.lower() in ARCHIVES for file in [path, *path.glob("*")])
    return "; unpack its archives" if is_packed and "uima" not in likely_formats(path) else ""


@contextmanager
def _naming_the_format(path: Path, format: str) -> Iterator[None]:
    """Add a hint to an error in the block if the files look like another corpus format."""
    try:
        yield
    except TempreError as error:
        if likely := other_format(path, format):
            raise TempreError(
                f"{error}\n  {path} looks like the format {likely}: "
                f"give 'format: {likely}', or --format {likely}"
            ) from None
        raise


def _set_scheme(entries: list[Entry], scheme: Scheme | None) -> None:
    """Give all documents one scheme (intervals or start points), and refuse links that break it."""
    first = entries[0]
    for entry in entries:
        if scheme:
            entry.document = replace(entry.document, scheme=scheme)
        declared = entry.document.scheme
        if declared != first.document.scheme:
            raise TempreError(
                f"{entry.place} has the scheme {declared}, and {first.place} has "
                f"{first.document.scheme}; all notes must have the same one, so set the dataset's "
                "'scheme'"
            )
        if declared == "intervals":
            continue
        for link in entry.document.links:
            if link.relation and link.relation not in SCHEME_RELATIONS[declared]:
                raise TempreError(
                    f"{entry.place}: the link from '{link.source}' to '{link.target}' is "
                    f"{link.relation}, but the scheme {declared} has only before, after and "
                    "equal; correct the link, or set 'scheme: intervals'"
                )


def _valid_and_invalid(entries: list[Entry], dataset: Dataset) -> tuple[list[Entry], list[Entry]]:
    """Return the valid and the invalid documents, with at most `max_documents` valid ones.

    The invalid ones are returned only if no valid one was cut off. An invalid one is an error if
    the dataset names it, or if none is valid.
    """
    valid = [entry for entry in entries if not entry.fault]
    invalid = [entry for entry in entries if entry.fault]
    if invalid and (dataset.documents or not valid):
        raise TempreError(
            f"{invalid[0].place}: a document {invalid[0].fault} cannot be used; correct it, or "
            "choose other documents"
        )
    is_whole = len(valid) <= (dataset.max_documents or len(valid))
    return valid[: dataset.max_documents], invalid if is_whole else []


def _in_split(entries: list[Entry], split: str | None, path: Path) -> list[Entry]:
    """Return the documents of the split, or all if none is given. An unknown split is an error."""
    if split is None:
        return entries
    if chosen := [entry for entry in entries if entry.split == split.strip().lower()]:
        return chosen
    known = ", ".join(sorted({entry.split for entry in entries if entry.split}))
    hint = f"choose from {known}" if known else "it names no splits, so leave 'split' out"
    raise TempreError(f"{path} has no documents in the split '{split}'; {hint}")


def _named(entries: list[Entry], ids: list[str] | None, path: Path) -> list[Entry]:
    """Return the documents with these ids, or all if none are given. An unknown id is an error."""
    if ids is None:
        return entries
    wanted = set(ids)
    if missing := sorted(wanted - {entry.document.id for entry in entries}):
        raise TempreError(
            f"{path}: {len(missing)} of the 'documents' are not in the split, such as "
            f"'{missing[0]}'; check the split, and write the ids like its first one, "
            f"'{entries[0].document.id}'"
        )
    return [entry for entry in entries if entry.document.id in wanted]
