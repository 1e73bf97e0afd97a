"""What a run would make of a dataset's other keys, for `tempre corpus` to show."""

from collections.abc import Callable
from pathlib import Path

from tempre.config import Config, Dataset, absolute
from tempre.config.key_marks import Changes, keys_that_change
from tempre.corpora import Corpus
from tempre.errors import TempreError
from tempre.supervised.experiment_notes import deal_folds, whole_split
from tempre.supervised.training_splits import read_splits, read_unlabelled

Notify = Callable[[str], None]


def count_uses(corpus: Corpus, dataset: Dataset, path: Path, notify: Notify) -> dict[str, object]:
    """Summarise what a dataset's keys for folds, training, predictions and privacy would do.

    Only the keys that were given are covered.
    """
    given = dataset.model_fields_set
    uses: dict[str, object] = {}
    if dataset.folds:
        notes = whole_split(dataset, path, Path())
        folds = enumerate(deal_folds(notes, dataset.folds, path.name), start=1)
        uses["documents_in_each_fold"] = {str(fold): len(own) for fold, own in folds}
    elif given & {*keys_that_change(Dataset, Changes.TRAINING_NOTES), "unlabelled"}:
        uses["documents_to_learn_from"] = _training(dataset, path)
    if dataset.predictions:
        uses["predicted_pairs"] = _predicted(corpus, dataset, notify)
    if given & {"restricted", "allow_hosts"}:
        hosts = ", ".join(["this machine", *dataset.allow_hosts])
        uses["text_may_go_to"] = "any host" if dataset.is_public else hosts
    return uses


def _training(dataset: Dataset, path: Path) -> dict[str, int]:
    """Count a dataset's train, dev and unlabelled notes."""
    if obstacle := dataset.obstacle_to_training(self_training=False):
        raise TempreError(f"options: {obstacle}")
    train, dev = read_splits(dataset, path, contains=False)
    counts = {"train": len(train), "dev": len(dev)}
    if dataset.unlabelled:
        counts["unlabelled"] = len(read_unlabelled(dataset, path))
    return counts


def _predicted(corpus: Corpus, dataset: Dataset, notify: Notify) -> dict[str, int]:
    """Count the pairs that have a relation in each of a dataset's files of predictions."""
    from tempre.interchange.given_predictions import imported_systems  # These load pandas.
    from tempre.interchange.prediction_files import read_predictions

    counts = {}
    for system in imported_systems(Config(datasets={"d": dataset}), "d", Path()):
        if system.task == "pairs":
            file = absolute(system.file or "", Path())
            matching = read_predictions(file, corpus.documents, dataset, notify)
            counts[system.name] = int(matching.table()["relations"].map(len).gt(0).sum())
    return counts
