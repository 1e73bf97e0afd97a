"""Reading each task of a Label Studio export as a document.

An arrow with two heads can be overlap or simultaneous, and is dropped if its label has a direction.
Given as predictions, an export's `predictions` are read if it holds their results, or else the
drafts that no person submitted if each task has one, and otherwise its annotations.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cache, partial
from pathlib import Path

from tempre.config.dataset import MentionMeaning, type_name
from tempre.corpora.common.annotations import (
    RawLink,
    RawMention,
    Standoff,
    add_annotations,
    vocabulary_of,
)
from tempre.corpora.common.annotators import CURATION, Annotators
from tempre.corpora.common.drafts import Draft, Entry, Source
from tempre.corpora.common.files import files_under, split_by_name
from tempre.corpora.common.tally import OLDER_GROUND_TRUTH, ONLY_IMPORTS, Tally
from tempre.corpora.common.text_files import TextFiles
from tempre.corpora.common.type_names import COMMON_LINK_TYPES, UNLABELLED
from tempre.corpora.labelstudio.export import Annotation, Result, Task, read_tasks
from tempre.corpora.labelstudio.text import fit_text, named_files
from tempre.errors import TempreError

LINK_TYPES = COMMON_LINK_TYPES
PREDICTIONS = "predictions"
"""The annotator's name for what a model predicted, which is read only if it is asked for."""
IMPORTED = "imported"
"""The name for annotations that no person submitted, which are also read only on request."""
ID_FIELDS = ("document", "document_id", "doc_id", "note_id", "id")


def files(source: Source) -> list[Path]:
    """Return the exports, and the text files that their tasks name."""
    texts = _text_files(source)
    found = _exports(source.path)
    for export in _exports(source.path):
        for _, task in read_tasks(export):
            found += filter(None, named_files(task.data, export, texts).values())
    return found


def read(source: Source, tally: Tally) -> Iterator[Entry]:
    """Yield a document for each task, from the chosen annotator's annotation."""
    vocabulary = vocabulary_of(source)
    texts = _text_files(source)
    annotators = Annotators(source.dataset.annotators, tally, not_people=[PREDICTIONS, IMPORTED])
    for export in _exports(source.path):
        split = split_by_name(export, source.path)
        for place, task in read_tasks(export):
            chosen = annotators.choose(_versions(task, tally), place)
            if unread := [each for each in _drafts(task) if each is not chosen]:
                if chosen:
                    tally.noticed["annotation that no person submitted, not read"] += len(unread)
                else:
                    tally.noticed[ONLY_IMPORTS] += 1
            if not chosen:
                continue
            tag, mentions = _regions(chosen.result, vocabulary.kinds, place)
            addressed = named_files(task.data, export, texts)
            fit = fit_text(task.data, addressed, tag, mentions, place)
            id = _field(task, ID_FIELDS) or (fit.file.stem if fit.file else task.id)
            if not id:
                raise TempreError(
                    f"{place}: the task has no id; add a field 'document' to its 'data'"
                )
            draft = Draft(id, _field(task, ["split"]).lower() or split, place)
            if chosen.ground_truth and not chosen.is_draft and _has_a_later_one(chosen, task):
                draft.tally.noticed[OLDER_GROUND_TRUTH] += 1
            standoff = Standoff(fit.mentions, links=list(_links(chosen.result)))
            add_annotations(draft, standoff, vocabulary, fit.misplaced)
            yield draft.finish(fit.text)
    annotators.refuse_unknown_names(str(source.path))


def holds_predictions(root: Path) -> bool:
    """Tell whether the export has a model's results, or a draft in each task that is annotated."""
    tasks = [task for export in _exports(root) for _, task in read_tasks(export)]
    annotated = [task for task in tasks if task.annotations]
    return any(map(_predictions, tasks)) or (bool(annotated) and all(map(_drafts, annotated)))


def _exports(root: Path) -> list[Path]:
    """Return the JSON files under a folder, or the path itself if it is no folder."""
    if not root.is_dir():
        return [root]
    return [path for path in files_under(root) if path.suffix.lower() == ".json"]


def _text_files(source: Source) -> Callable[[], TextFiles]:
    """Return a function that lists the text files on first use, since most exports need none."""
    if source.text_path:
        source.text_path.stat()
    return cache(partial(TextFiles, source))


def _versions(task: Task, tally: Tally) -> list[tuple[str, Annotation]]:
    """Return a task's distinct annotations and predictions, each with its annotator's name."""
    versions = []
    for annotation in task.annotations:
        if annotation.was_cancelled:
            tally.noticed["cancelled annotation, not read"] += 1
        elif not annotation.is_draft:
            versions.append((annotation.annotator, annotation))
            if annotation.ground_truth:
                versions.append((CURATION, annotation))
    versions += [(IMPORTED, draft) for draft in _drafts(task)]
    versions += [(PREDICTIONS, each) for each in _predictions(task) or _drafts(task)]

    distinct: dict[tuple[str, Hashable], Annotation] = {}
    for name, annotation in versions:
        first = distinct.setdefault((name, _content(annotation)), annotation)
        if first is not annotation and name not in (CURATION, PREDICTIONS):
            tally.noticed["copy of an annotation by the same annotator, read once"] += 1
    return [(name, annotation) for (name, _), annotation in distinct.items()]


def _drafts(task: Task) -> list[Annotation]:
    """Return a task's annotations that no person submitted, without the cancelled ones."""
    return [each for each in task.annotations if each.is_draft and not each.was_cancelled]


def _predictions(task: Task) -> list[Annotation]:
    """Return a task's model predictions that the export gives in full, and not only by id."""
    return [each for each in task.predictions if isinstance(each, Annotation)]


def _content(annotation: Annotation) -> Hashable:
    """Return an annotation's spans and links in a form that ignores their ids and their order."""
    regions = [result for result in annotation.result if result.value.start is not None]
    places = [f"{region.value.start}:{region.value.end}" for region in regions]
    spans = {region.id: place for region, place in zip(regions, places, strict=True)}
    marked = frozenset(zip(places, (tuple(region.value.labels) for region in regions), strict=True))
    links = (
        link._replace(ends=tuple(spans.get(end, "") for end in link.ends))
        for link in _links(annotation.result)
    )
    return marked, frozenset(links)


def _has_a_later_one(chosen: Annotation, task: Task) -> bool:
    """Tell whether the task's latest submitted annotation differs from the chosen one.

    An import stays marked as ground truth, also after a person has opened and updated it.
    """
    kept = [each for each in task.annotations if not (each.was_cancelled or each.is_draft)]
    if not kept:
        return False
    latest = max(reversed(kept), key=lambda annotation: annotation.created_at)
    return _content(latest) != _content(chosen)


def _field(task: Task, names: Sequence[str]) -> str:
    """Return the value of the first of these fields in the task's data, or an empty string."""
    values = {name.strip().lower(): value for name, value in task.data.items()}
    for name in names:
        value = values.get(name)
        if isinstance(value, str | int) and str(value).strip():
            return str(value).strip()
    return ""


def _regions(
    results: Sequence[Result], kinds: Mapping[str, MentionMeaning], place: str
) -> tuple[str, dict[str, RawMention]]:
    """Return the name of the annotated Text tag, and the annotated spans by their ids.

    Each control repeats a region under its id.
    """
    regions: dict[str, list[Result]] = {}
    for number, result in enumerate(results, start=1):
        if result.type != "relation" and result.value.start is not None:
            regions.setdefault(result.id or f"region{number}", []).append(result)
    tags = {result.to_name for repeats in regions.values() for result in repeats}
    if len(tags) > 1:
        raise TempreError(
            f"{place}: its spans lie in {len(tags)} texts, but a note has only one; annotate in a "
            "single Text tag"
        )

    mentions = {}
    for id, repeats in regions.items():
        span = repeats[0].value.start, repeats[0].value.end
        if not all(isinstance(offset, int) for offset in span):
            raise TempreError(
                f"{place}: the region '{id}' has no whole numbers for 'start' and 'end'; "
                "only the tag Text is read, and not HyperText or Paragraphs"
            )
        if any((repeat.value.start, repeat.value.end) != span for repeat in repeats):
            raise TempreError(f"{place}: two regions have the id '{id}'; give each its own")
        labels = [label for repeat in repeats for label in repeat.value.labels]
        known = [label for label in labels if type_name(label) in kinds]
        words = [repeat.value.text for repeat in repeats if isinstance(repeat.value.text, str)]
        type = (known or labels or [UNLABELLED])[0]
        mentions[id] = RawMention(type, (span,), words[0] if words else "")
    return min(tags, default="text"), mentions


def _links(results: Sequence[Result]) -> Iterator[RawLink]:
    """Yield a link for each label of each relation among an annotation's results.

    Turning an arrow round changes its `direction`, and leaves its ids as they were.
    """
    for result in results:
        if result.type == "relation":
            ends = result.from_id or "", result.to_id or ""
            if result.direction == "left":
                ends = ends[1], ends[0]
            for label in result.labels or [UNLABELLED]:
                yield RawLink(label, ends, is_group=result.direction == "bi")
