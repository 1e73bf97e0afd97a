"""A trained system from a folder of results, for those who call tempre from Python."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from tempre.api.corpus import Corpus, reference_of
from tempre.config import Config, absolute
from tempre.core.documents import Document
from tempre.core.relations import VAGUE
from tempre.core.stable_ids import digest_words
from tempre.core.tables import OFFSETS, P_VAGUE, PAIR, PROBABILITIES
from tempre.corpora import jsonl, require_text
from tempre.errors import TempreError
from tempre.loading.trained_system import Trained, open_trained, tagger_names, trained_systems
from tempre.pairs.context import mention_table
from tempre.report import stored_config
from tempre.util.notices import as_warnings

Notes: TypeAlias = Corpus | str | Iterable[str] | Mapping[str, str]

COLUMNS = [*PAIR, "relation", *PROBABILITIES.values(), P_VAGUE, "source_words", "target_words"]

log = logging.getLogger(__name__)


class LoadedSystem:
    """A trained classifier or tagger, as `load_system` returns it.

    Its methods take a `Corpus`, or plain texts: one text, several in a list, or a dict of them by
    id. Texts without ids are the documents `0`, `1` and so on. Each call reads the weights again,
    so pass many notes at once.
    """

    def __init__(
        self, settings: Config, results: Path, name: str, dataset: str | None, tagger: str | None
    ) -> None:
        self._settings, self._results, self._dataset = settings, results, dataset
        self._trained = self._open(name)
        self._tagger = name if self._trained.system.finds_mentions else tagger

    def predict(self, notes: Notes, *, pairs: str | None = None) -> pd.DataFrame:
        """Return a row for each pair, with its relation, probabilities and words.

        A corpus keeps its own mentions. `pairs` names one of its sets, and defaults to those that
        `read_corpus` was given, or else to `gold`. In plain texts the run's tagger finds the
        mentions, which are paired as in `tempre timeline`, and the rows also have their offsets.

        A tagger answers no pairs, so its prediction is that of `find_mentions`.
        """
        trained = self._trained
        with as_warnings() as notify:
            if pairs is not None and not (
                isinstance(notes, Corpus) and trained.system.answers_pairs
            ):
                raise TempreError(
                    "'pairs' can be chosen only when a classifier predicts on a corpus; leave it "
                    "out"
                )
            documents, language = self._read(notes)
            if trained.system.finds_mentions:
                return mention_table(self._tagged(documents, language), language)
            trained.check_language(language)
            if isinstance(notes, Corpus):
                reference = reference_of(notes)
                if (scheme := trained.scheme) != reference.scheme:
                    notify(
                        f"'{trained.name}' compares {scheme}, but the corpus compares "
                        f"{reference.scheme}, so its relations do not mean the same as the gold "
                        "labels"
                    )
                asked = reference.sets.asked(pairs, notify)
                shard = [(each, list(asked[each.id])) for each in documents]
            else:
                documents = self._tagged(documents, language)
                shard = [(each, trained.pairs(each, trained.dataset)) for each in documents]
                if few := [each.id for each, own in shard if not own]:
                    notify(
                        f"the tagger found fewer than two mentions in {len(few)} of {len(shard)} "
                        f"texts, such as '{few[0]}', so they have no pairs"
                    )
            table = _described(trained.answer(shard, language), mention_table(documents, language))
            # In a saved file, offsets would be taken to name the mentions in place of their ids.
            return table[COLUMNS if isinstance(notes, Corpus) else [*COLUMNS, *OFFSETS]]

    def find_mentions(self, notes: Notes) -> pd.DataFrame:
        """Return the mentions that the tagger finds, with the columns of `Corpus.mentions`."""
        with as_warnings():
            documents, language = self._read(notes)
            return mention_table(self._tagged(documents, language), language)

    def __repr__(self) -> str:
        return f"<tempre.LoadedSystem '{self._trained.name}' of {self._results}>"

    def _open(self, name: str) -> Trained:
        """Find the models of the trained system with this name in the folder of results."""
        return open_trained(self._settings, self._results, name, self._dataset, "'dataset'")

    def _read(self, notes: Notes) -> tuple[Sequence[Document], str]:
        """Turn a corpus or plain texts into documents, and return them with their language."""
        if not isinstance(notes, Corpus):
            return _as_documents(notes), self._trained.dataset.language
        reference = reference_of(notes)
        require_text(reference.documents, "a trained system reads it")
        _warn_of_training_notes(self._trained, reference.documents)
        return reference.documents, reference.dataset.language

    def _tagged(self, documents: Sequence[Document], language: str) -> list[Document]:
        """Return the documents with the mentions that the chosen or only tagger finds."""
        taggers = [self._tagger] if self._tagger else tagger_names(self._settings)
        if not taggers:
            raise TempreError(
                f"plain texts need mentions, and the run in {self._results} has no tagger to find "
                "them. Train a system of kind tagger there, or give a corpus that has mentions"
            )
        if len(taggers) > 1:
            raise TempreError(
                "the run has several taggers; give load_system one of them as 'tagger': "
                f"{', '.join(taggers)}"
            )
        tagger = self._open(taggers[0])
        tagger.check_language(language)
        return tagger.find(documents, language)


def load_system(
    results: str | os.PathLike[str],
    name: str,
    *,
    dataset: str | None = None,
    tagger: str | None = None,
) -> LoadedSystem:
    """Load a classifier or a tagger that a run has trained, from the run's folder of `results`.

    The folder may have been moved, and neither the config nor the corpus is needed. `dataset`
    chooses where the system was trained on several, and `tagger` where the run has several.
    """
    if not isinstance(results, str | os.PathLike):
        raise TempreError("load_system: 'results' must be the path of a run's folder of results")
    folder = absolute(os.fspath(results), Path.cwd())
    settings = stored_config.read(folder).run.config
    if members := settings.ensembles.get(name):
        raise TempreError(
            f"'{name}' is an ensemble, and has no model of its own; load one of its members: "
            f"{', '.join(members)}"
        )
    if name not in (systems := trained_systems(settings)):
        known = ", ".join(systems) or "none"
        raise TempreError(f"the run in {folder} has no trained system '{name}'; it has {known}")
    if systems[name].finds_contains:
        raise TempreError(
            f"'{name}' finds CONTAINS links, and cannot be loaded; name a classifier or a tagger"
        )
    taggers = [title for title, each in systems.items() if each.finds_mentions]
    if tagger is not None and tagger not in taggers:
        advice = f"choose from {', '.join(taggers)}" if taggers else "it has none, so leave it out"
        raise TempreError(f"the run in {folder} has no tagger '{tagger}'; {advice}")
    return LoadedSystem(settings, folder, name, dataset, tagger)


def _as_documents(notes: object) -> list[Document]:
    """Turn one text, or a list or dict of texts, into documents without mentions."""
    texts = [notes] if isinstance(notes, str) else notes
    if isinstance(texts, pd.DataFrame) or not isinstance(texts, Iterable):
        raise TempreError(f"notes: give a corpus or texts, not a {type(notes).__name__}")
    documents: dict[str, Document] = {}
    for key, text in texts.items() if isinstance(texts, Mapping | pd.Series) else enumerate(texts):
        if not isinstance(text, str):
            raise TempreError(f"notes: '{key}' is a {type(text).__name__}, and not a text")
        if (id := str(key)) in documents:
            raise TempreError(f"notes: two texts have the id '{id}'; give each its own")
        documents[id] = Document(id, text, (), ())
    return list(documents.values())


def _warn_of_training_notes(trained: Trained, documents: Sequence[Document]) -> None:
    """Warn if the system was trained on some of these notes, which inflates its scores.

    A note that some fold held out does not count, since that fold's model answers it.
    """
    learned = [
        {digest_words(note) for file in filter(Path.is_file, fold) for note in jsonl.load(file)}
        for fold in trained.training_notes
    ]
    by_all = set.intersection(*learned)
    if seen := [each.id for each in documents if digest_words(each) in by_all]:
        log.warning(
            f"'{trained.name}' was trained on {len(seen)} of these {len(documents)} notes, such as "
            f"'{seen[0]}', so a score on them is too high"
        )


def _described(answered: pd.DataFrame, mentions: pd.DataFrame) -> pd.DataFrame:
    """Add to each predicted pair its one `relation`, and its mentions' words and offsets."""
    relations = [said[0] if len(said) else VAGUE for said in answered["relations"]]
    table = answered.assign(relation=relations).astype(dict.fromkeys([*PAIR, "relation"], "str"))
    for end in ("source", "target"):
        names = {"id": end} | {column: f"{end}_{column}" for column in ("words", "start", "end")}
        table = table.merge(mentions[["document", *names]].rename(columns=names), how="left")
    return table
