"""Where the notes and the models of a trained system lie, which may be with another dataset."""

from tempre.config.experiments import Experiment
from tempre.pipeline import paths


def note_files(training: Experiment) -> dict[str, str]:
    """Return the file of each part of the notes from which a training learns."""
    parts = {"train": paths.TRAIN_NOTES, "dev": paths.DEV_NOTES}
    if training.has_own_notes:
        parts = {"train": paths.OWN_TRAIN_NOTES, "dev": paths.OWN_DEV_NOTES}
    if training.entry.self_training:
        parts["unlabelled"] = paths.UNLABELLED_NOTES
    return {part: paths.fill(pattern, **training.keys) for part, pattern in parts.items()}


def model_folders(system: Experiment) -> list[str]:
    """Return the folder of each model that answers for a system, by fold and then by seed."""
    return [
        paths.fill(paths.TRAINED_MODEL, **training.keys, seed=seed)
        for training in system.trainings
        for seed in system.seeds
    ]
