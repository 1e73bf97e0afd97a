"""The check of a system that is to be trained: a few steps of training, and one prediction.

It uses the real training notes, since their chunks decide the memory and the time. What it finds
holds none of their text.
"""

import resource
import tempfile
from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel

from tempre.backends.weights import Weights
from tempre.config import Supervised
from tempre.config.experiments import Experiment
from tempre.corpora import jsonl
from tempre.errors import TempreError
from tempre.supervised.experiment_notes import require_enough
from tempre.util.digests import digest


class TrainingResult(BaseModel):
    """What a short test training found: its hardware, memory, speed and problems."""

    model: str
    dataset: str
    settings: str
    """A digest of the settings that were checked."""
    hardware: str | None = None
    dtype: str | None = None
    packages: str | None = None
    gpus: int = 0
    peak_memory_mb: int | None = None
    steps: int = 0
    seconds_per_character: float | None = None
    """The seconds of one epoch, divided by the characters of the training notes."""
    epoch_seconds: float | None = None
    warnings: list[str] = []
    faults: list[str] = []


def speed_settings(system: Supervised) -> str:
    """Hash the settings on which the time of an epoch depends."""
    free = {"mem_mb", "runtime", "seeds", "epochs", "rate", "decay", "datasets"}
    free |= {"train_on", "learning_curve"}
    return digest(system.model_dump(mode="json", exclude=free))


def check_training(
    training: Experiment, weights: Weights, notes: Mapping[str, str]
) -> TrainingResult:
    """Train a system for a few steps on its largest chunks, and report speed, memory and errors.

    `notes` has the files of its train and dev notes.
    """
    system, dataset = training.entry, training.dataset
    result = TrainingResult(model=training.system, dataset=dataset, settings=speed_settings(system))
    # Self-training would first train a whole model.
    plain = system.model_copy(update={"self_training": None})
    try:
        require_enough(training, sum(len(jsonl.load(notes[part])) for part in ("train", "dev")))
        with tempfile.TemporaryDirectory() as folder:
            language = training.config.datasets[dataset].language
            _try_out(plain, weights, language, notes, Path(folder), result)
    except TempreError as error:
        result.faults.append(str(error))
    if system.gpus and not (result.gpus or result.faults):
        result.warnings.append("it asks for a GPU, but torch finds none and trains it on the CPU")
    result.peak_memory_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    return result


def _try_out(
    system: Supervised,
    weights: Weights,
    language: str,
    notes: Mapping[str, str],
    folder: Path,
    result: TrainingResult,
) -> None:
    """Run a few training steps and one prediction, and put timing and hardware into `result`."""
    # These load torch, which `tempre plan` does not need in order to read a result.
    from tempre.supervised import hardware
    from tempre.supervised.checkpoint_reader import CheckpointReader
    from tempre.supervised.containment.chunk_examples import write_examples
    from tempre.supervised.task_training import training_on

    reader, trial = CheckpointReader(system, weights.path(), language), max(system.trials.values())
    train, dev = jsonl.load(notes["train"]), jsonl.load(notes["dev"])[:1]
    examples = Path(notes["train"])
    if system.finds_contains:
        examples = folder / "examples"
        write_examples(reader, {"train": train, "dev": dev}, trial.chunk_size, examples)
    training = training_on(reader, examples, notes, folder, result.model, weights.revision)
    model, result.steps, result.epoch_seconds = training.try_out(trial, dev, folder)
    result.seconds_per_character = result.epoch_seconds / sum(len(note.text) for note in train)
    result.gpus = int(hardware.device(model).type == "cuda")
    for key, value in hardware.describe(model).items():
        setattr(result, key, value)
