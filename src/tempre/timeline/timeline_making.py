"""Finding a note's mentions, ordering them, and writing the timeline that fits the answers best."""

import logging
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

import pandas as pd

from tempre.backends import hosts
from tempre.config import Config, Dataset
from tempre.core.documents import Document, Pair
from tempre.core.relations import VAGUE, Relation
from tempre.core.tables import INTERVALS, PAIR
from tempre.core.variants import Variant
from tempre.enforce.document_enforcement import MOST_PAIRS
from tempre.enforce.endpoint_orders import realise
from tempre.enforce.system_enforcement import enforce_system, knows_vague
from tempre.errors import TempreError
from tempre.interchange.prediction_sheets import write_sheet
from tempre.timeline.language_model import LanguageModel
from tempre.timeline.timeline_picture import NOTICE, write_pictures
from tempre.timeline.timeline_roles import Roles, System
from tempre.timeline.trained_system import Trained
from tempre.timeline.users_notes import TAGGED, read_notes, with_timelines, write_tagged
from tempre.util.files import closed_to_others, make_closed_folder, writing

log = logging.getLogger(__name__)


@closed_to_others()
def write_timelines(dataset: Dataset, roles: Roles, all_pairs: bool) -> None:
    notes, folder = dataset.locate(dataset.path or ""), roles.output
    orderer = roles.orderer()
    _guard(dataset, orderer)
    if isinstance(orderer, Trained) and "language" not in dataset.model_fields_set:
        dataset = dataset.model_copy(update={"language": orderer.dataset.language})
    if notes.resolve() in (folder.resolve(), *folder.resolve().parents):
        raise TempreError(f"{folder} lies among the notes; name another folder with --output")
    documents = read_notes(notes)
    documents = with_timelines(_with_mentions(documents, dataset, roles), notes)

    shard = [(each, _pairs(each, dataset, orderer, all_pairs)) for each in documents]
    _make(folder)
    answered = orderer.answer(shard, dataset.language)
    variant = Variant("timeline", "probabilities" if orderer.has_probabilities else "answers")
    once = roles.settings.enforce.model_copy(update={"seeds": 1})
    has_vague = isinstance(orderer, Trained) and knows_vague(answered)
    timeline = enforce_system(answered, variant, once, has_vague=has_vague)["predictions"]
    table = _with_words(_without_gaps(timeline), answered, documents)
    write_sheet(table, folder / "relations.csv", quotes_notes=True)
    write_pictures(documents, table, folder)
    log.info(f"{folder}: relations.csv with {len(table):,} pairs, and a picture of each note")
    log.warning(NOTICE)


def _guard(dataset: Dataset, system: System) -> None:
    if isinstance(system, LanguageModel):
        settings = Config(datasets={"notes": dataset}, models={system.name: system.model})
        hosts.guard(settings, "add --allow-host {}")


def _make(folder: Path) -> None:
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)


def _with_mentions(documents: list[Document], dataset: Dataset, roles: Roles) -> list[Document]:
    """A note that has any mention keeps its own."""
    untagged = [each for each in documents if not each.mentions and each.text.strip()]
    if not untagged:
        if roles.tagger:
            log.warning("--tagger is not used, since the notes have their mentions")
        return documents
    finder = roles.finder()
    _guard(dataset, finder)
    make_closed_folder(roles.output / TAGGED)
    found = {each.id: each for each in finder.find(untagged, dataset.language)}
    write_tagged(found.values(), roles.output / TAGGED)
    count = sum(len(each.mentions) for each in found.values())
    log.info(
        f"'{finder.name}' found {count:,} mentions in the notes that had none; "
        f"{roles.output / TAGGED} shows them"
    )
    return [found.get(each.id, each) for each in documents]


def _pairs(document: Document, dataset: Dataset, orderer: System, all_pairs: bool) -> list[Pair]:
    if all_pairs:
        pairs = [Pair(*ends) for ends in combinations(document.mentions, 2)]
    else:
        pairs = orderer.pairs(document, dataset)
    if len(pairs) > MOST_PAIRS:
        raise TempreError(f"the note '{document.id}' is over the limit of {MOST_PAIRS:,} pairs")
    return pairs


def _without_gaps(timeline: pd.DataFrame) -> pd.DataFrame:
    """The same relations, with intervals that lie close to those that they precede."""
    timeline = timeline.copy()
    for _, rows in timeline.groupby("document"):
        pairs = list(zip(rows["source"], rows["target"], strict=True))
        relations = [Relation(*said) if said else None for said in rows["relations"]]
        ends = realise(dict(zip(pairs, relations, strict=True)), close_gaps=True)
        assert ends is not None
        timeline.loc[rows.index, INTERVALS] = [[*ends[i], *ends[j]] for i, j in pairs]
    return timeline


def _with_words(
    timeline: pd.DataFrame, answered: pd.DataFrame, documents: Sequence[Document]
) -> pd.DataFrame:
    words = {}
    for document in documents:
        for mention in document.mentions:
            words[document.id, mention.id] = " ".join(document.surface(mention).split())
    table = timeline.merge(answered[PAIR].assign(answered=answered["relations"].map(" ".join)))
    table["relation"] = [said[0] if said else VAGUE for said in table["relations"]]
    for end in ("source", "target"):
        table[f"{end}_text"] = [
            words[key] for key in zip(table["document"], table[end], strict=True)
        ]
    return table[[*PAIR, "relation", "source_text", "target_text", "answered", *INTERVALS]]
