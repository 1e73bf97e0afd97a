"""The answers of trained classifiers about notes whose pairs are not given."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from tempre.config.experiments import Experiment
from tempre.core.documents import Document
from tempre.core.tables import write_table
from tempre.pairs.nearby import near_pairs
from tempre.supervised.relations.prediction import answer_pairs


def write_orderings(
    classifiers: Mapping[Experiment, Sequence[str]],
    notes: Mapping[str, Sequence[Document]],
    language: str,
    folder: Path,
) -> None:
    """Classify nearby pairs of mentions, and write them to `{mentions}/{classifier}.parquet`.

    `classifiers` maps each classifier to its models' folders. `notes` maps each source of mentions
    to the notes with those mentions.
    """
    for mentions, documents in notes.items():
        (folder / mentions).mkdir(parents=True, exist_ok=True)
        questions = [(document, near_pairs(document, language)) for document in documents]
        for system, models in classifiers.items():
            answers, _ = answer_pairs(system.entry, [*map(Path, models)], language, questions)
            write_table(answers, folder / mentions / f"{system.name}.parquet")
