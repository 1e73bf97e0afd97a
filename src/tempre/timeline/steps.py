"""Finding a note's mentions, ordering them, and writing the timeline that fits the answers best."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import TypeVar

import pandas as pd

from tempre.backends import hosts
from tempre.config import Config, Dataset
from tempre.core.documents import Document, Pair
from tempre.core.tables import prediction_table
from tempre.enforce.documents import MOST_PAIRS
from tempre.enforce.systems import by_document, knows_vague, of_probabilities
from tempre.errors import TempreError
from tempre.interchange.prediction_sheets import write_sheet
from tempre.loading.trained_system import Trained
from tempre.timeline.language_model import LanguageModel
from tempre.timeline.note_timeline import Timeline, make_timeline
from tempre.timeline.picture import NOTICE, warn_of_pictures, write_pictures
from tempre.timeline.roles import System, SystemChoice
from tempre.timeline.tables import events_table, notes_table, relations_table
from tempre.timeline.users_notes import MOST_MENTIONS, TAGGED, read_notes, write_tagged
from tempre.util.files import closed_to_others, make_closed_folder, writing
from tempre.util.parallel import in_processes
from tempre.util.words import counted
from tempre.zeroshot.progress_log import Progress
from tempre.zeroshot.shards import Shard

T = TypeVar("T")

NOTES_AT_ONCE = 50
"""The notes given to a trained system in one call. Each call reads its weights again."""
NOTES_A_PROCESS = 10
"""The fewest notes for a worker process. With fewer, it takes longer to start than it saves."""
TOO_FEW = "fewer than two mentions"

log = logging.getLogger(__name__)


@closed_to_others()
def write_timelines(
    dataset: Dataset, choice: SystemChoice, all_pairs: bool, pictures: bool
) -> None:
    """Read a user's notes, find and order their mentions, and write the tables and pictures."""
    notes, folder = dataset.locate(dataset.path or ""), choice.output
    relation_system = choice.relation_system()
    if isinstance(relation_system, Trained) and "language" not in dataset.model_fields_set:
        dataset = dataset.model_copy(update={"language": relation_system.dataset.language})
    _check(dataset, relation_system)
    if notes.resolve() in (folder.resolve(), *folder.resolve().parents):
        raise TempreError(f"{folder} lies among the notes; name another folder with --output")
    documents = _with_mentions(read_notes(notes), dataset, choice)

    shard, remarks = _choose_pairs(documents, dataset, relation_system, all_pairs)
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    answered = _answer(shard, relation_system, dataset.language)
    has_vague = isinstance(relation_system, Trained) and knows_vague(answered)
    timelines = _order(documents, answered, dataset.language, choice.settings, has_vague)

    write_sheet(notes_table(timelines, remarks), folder / "notes.csv", quotes_notes=True)
    write_sheet(events := events_table(timelines), folder / "events.csv", quotes_notes=True)
    write_sheet(relations_table(timelines, answered), folder / "relations.csv", quotes_notes=True)
    drawn = [each for each in timelines if pictures and each.relations]
    are_legible = _for_each(write_pictures, [(each, folder) for each in drawn], "drawn")
    warn_of_pictures(drawn, are_legible, folder)
    if remarks:
        log.warning(
            f"there is no timeline for {counted(len(remarks), 'note')}, such as '{min(remarks)}' "
            f"with {remarks[min(remarks)]}; notes.csv gives each one's cause"
        )
    if not shard and {*remarks.values()} <= {TOO_FEW}:
        raise TempreError(
            f"{notes} has no note with two mentions; tag them as in <e>fever</e> on <t>Monday</t>"
        )
    if not shard:
        raise TempreError(
            f"no note of {notes} has a timeline; {folder / 'notes.csv'} gives the causes"
        )
    log.info(
        f"{folder}: notes.csv has {counted(len(timelines), 'note')}, events.csv "
        f"{counted(len(events), 'mention')}, and relations.csv {counted(len(answered), 'pair')}"
    )
    log.warning(NOTICE)


def _check(dataset: Dataset, system: System) -> None:
    """Refuse a system that must not get the notes, or that cannot give them a timeline."""
    if isinstance(system, LanguageModel):
        settings = Config(datasets={"notes": dataset}, models={system.name: system.model})
        hosts.guard(settings, "add --allow-host {}")
        return
    if system.system.answers_pairs and system.scheme != "intervals":
        raise TempreError(
            f"'{system.name}' has learned to compare start points, and a timeline's bars are "
            "intervals; use a classifier that is trained on a corpus of intervals"
        )
    system.check_language(dataset.language)


def _in_steps(notes: Sequence[T], size: int, done: str) -> Iterator[Sequence[T]]:
    """Yield the notes in batches of `size`, and log the progress with the verb `done`."""
    progress = Progress(len(notes))
    progress.unit = f"notes {done}"
    for start in range(0, len(notes), size):
        yield (step := notes[start : start + size])
        if len(notes) > size:
            progress.advance(len(step), asked=True)


def _batches_for_system(notes: Sequence[T], system: System, done: str) -> Iterator[Sequence[T]]:
    """Yield the notes in batches for a trained system, or all at once for a language model.

    A language model is started once for all notes, and logs its own progress.
    """
    return _in_steps(notes, NOTES_AT_ONCE if isinstance(system, Trained) else len(notes), done)


def _for_each(
    function: Callable[..., T],
    calls: Sequence[Iterable[object]],
    done: str,
    most: int | None = None,
) -> list[T]:
    """Call a function with each list of arguments, in parallel if there are many.

    It uses all cores, or at most `most` processes, and returns the results in order. `done` is the
    verb in its log of progress.
    """
    processes = min(most or len(os.sched_getaffinity(0)), len(calls) // NOTES_A_PROCESS)
    steps = _in_steps(calls, NOTES_A_PROCESS * processes if processes > 1 else 1, done)
    return [result for step in steps for result in in_processes(function, step, processes)]


def _with_mentions(
    documents: list[Document], dataset: Dataset, choice: SystemChoice
) -> list[Document]:
    """Return the notes with mentions found for those that have none.

    The notes that were tagged here are also saved as text. A note that has any mention keeps its
    own.
    """
    untagged = [each for each in documents if not each.mentions and each.text.strip()]
    if not untagged:
        if choice.tagger:
            log.warning("--tagger is not used, since the notes have their mentions")
        return documents
    mention_system = choice.mention_system()
    _check(dataset, mention_system)
    make_closed_folder(choice.output / TAGGED)
    found: dict[str, Document] = {}
    for step in _batches_for_system(untagged, mention_system, "tagged"):
        found |= {each.id: each for each in mention_system.find(step, dataset.language)}
    write_tagged(found.values(), choice.output / TAGGED)
    count = sum(len(each.mentions) for each in found.values())
    log.info(
        f"'{mention_system.name}' found {count:,} mentions in the notes that had none; "
        f"{choice.output / TAGGED} shows them"
    )
    return [found.get(each.id, each) for each in documents]


def _choose_pairs(
    documents: Sequence[Document], dataset: Dataset, system: System, all_pairs: bool
) -> tuple[Shard, dict[str, str]]:
    """Return the notes to order with their pairs, and for each other note why it is left out."""
    shard, remarks = [], {}
    for document in documents:
        if len(document.mentions) < 2:
            remarks[document.id] = TOO_FEW
        elif len(document.mentions) > MOST_MENTIONS:
            remarks[document.id] = f"over {MOST_MENTIONS:,} mentions"
        elif len(pairs := _pairs(document, dataset, system, all_pairs)) > MOST_PAIRS:
            remarks[document.id] = f"over {MOST_PAIRS:,} pairs"
        else:
            shard.append((document, pairs))
    return shard, remarks


def _pairs(document: Document, dataset: Dataset, system: System, all_pairs: bool) -> list[Pair]:
    """Return all pairs of a note's mentions with `all_pairs`, or else the system's own choice."""
    if all_pairs:
        return [Pair(*ends) for ends in combinations(document.mentions, 2)]
    return system.pairs(document, dataset)


def _answer(shard: Shard, system: System, language: str) -> pd.DataFrame:
    """Have the system predict the relation of each note's pairs, and return one table."""
    if not shard:
        return prediction_table([])
    steps = _batches_for_system(shard, system, "answered")
    return pd.concat([system.answer([*step], language) for step in steps], ignore_index=True)


def _order(
    documents: Sequence[Document],
    answered: pd.DataFrame,
    language: str,
    settings: Config,
    has_vague: bool,
) -> list[Timeline]:
    """Build each note's consistent timeline from the predictions, in parallel if there are many."""
    answers = by_document(answered, of_probabilities(answered))
    make = partial(make_timeline, language=language, solving=settings.enforce, has_vague=has_vague)
    calls = [(document, answers.get(document.id, {})) for document in documents]
    is_limited = "threads" in settings.enforce.model_fields_set
    return _for_each(make, calls, "ordered", settings.enforce.threads if is_limited else None)
