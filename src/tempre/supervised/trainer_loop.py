"""The training loop, which uses the transformers Trainer and resumes from checkpoints."""

import json
import logging
import random
import shutil
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from transformers import PrinterCallback, Trainer, TrainerCallback, TrainingArguments
from transformers.trainer import TRAINER_STATE_NAME
from transformers.trainer_pt_utils import LengthGroupedSampler

from tempre.config.supervised import Trial
from tempre.errors import TempreError
from tempre.supervised import hardware
from tempre.supervised.trainable_model import IGNORED, Batch, EncoderWithHead, TrainableModel

CHECKPOINT_SECONDS = 300
WARM_UP = 0.1
TIMED_STEPS, TIMED_SECONDS = 30, 30
"""The limits of a timing run, which stops at either but takes at least three steps."""

log = logging.getLogger(__name__)


class DivergedError(TempreError):
    def __init__(self, epoch: int) -> None:
        super().__init__(
            "the training diverged, and its loss is not a number; lower 'rate', or change "
            "'precision'"
        )
        self.epoch = epoch


@dataclass(frozen=True)
class TrainingRun:
    """The settings of one training run."""

    trial: Trial
    epochs: int
    """The epoch after which it stops. As on dev, the rate decays over the grid's most epochs."""
    seed: int
    folder: Path
    """The folder for checkpoints."""


def fit(
    model: TrainableModel[Any],
    examples: Sequence[Any],
    run: TrainingRun,
    after_epoch: Callable[[int], None] = lambda epoch: None,
) -> None:
    """Train the model on the examples, resuming from the last complete checkpoint if any."""
    trainer = _open_trainer(model, examples, run, _TrainingMonitor(run.epochs, after_epoch))
    device, dtype = trainer.args.device, hardware.precision(model)
    log.info("Training on %d examples, on %s in %s", len(examples), device, dtype)
    with hardware.within_memory("'chunk_size'"):
        trainer.train(resume_from_checkpoint=_last_complete_checkpoint(run.folder))


def time_an_epoch(
    model: TrainableModel[Any], examples: Sequence[Any], run: TrainingRun
) -> tuple[int, float]:
    """Train on a few batches, and return their number and the estimated seconds of an epoch.

    The first batch is the longest, which shows a lack of memory. It also warms up, and is not
    timed.
    """
    clock, size = _StepTimer(), model.reader.system.batch_size
    trainer = _open_trainer(model, examples, run, clock)
    order = [*trainer.sampler]
    batches = [order[start : start + size] for start in range(0, len(order), size)]
    whole = [batch for batch in batches if len(batch) == len(batches[0])]
    drawn = [batches[0], *random.Random(0).choices(whole, k=TIMED_STEPS)]
    trainer.sampler = [place for batch in drawn for place in batch]
    with hardware.within_memory("'chunk_size'"):
        trainer.train()
    return len(clock.ends), len(batches) * (clock.ends[-1] - clock.ends[0]) / (len(clock.ends) - 1)


def _open_trainer(
    model: TrainableModel[Any], examples: Sequence[Any], run: TrainingRun, callback: TrainerCallback
) -> "_Trainer":
    """Build a Trainer for the model, with its optimiser and batches grouped by length."""
    system, dtype = model.reader.system, hardware.precision(model)
    on_cpu = hardware.device(model).type == "cpu"
    if on_cpu and dtype == torch.bfloat16 and isinstance(model, EncoderWithHead):
        # With dropout, torch's own attention on a CPU computes in float32, which is slower.
        model.network.encoder.set_attn_implementation("eager")
    arguments = TrainingArguments(
        str(run.folder),
        per_device_train_batch_size=system.batch_size,
        num_train_epochs=max(system.epochs),
        warmup_steps=WARM_UP,
        seed=run.seed,
        use_cpu=on_cpu,
        bf16=dtype == torch.bfloat16,
        fp16=dtype == torch.float16,
        save_strategy="no",
        save_total_limit=1,
        logging_strategy="epoch",
        logging_nan_inf_filter=False,
        disable_tqdm=True,
        report_to="none",
        remove_unused_columns=False,
        dataloader_pin_memory=not on_cpu,
    )
    # The Trainer would spread a batch over all visible GPUs, and multiply its size.
    arguments._n_gpu = min(1, arguments.n_gpu)

    def collate(batch: Sequence[Any]) -> dict[str, Any]:
        return {"in_parts": partial(_in_parts, model, batch)}

    trainer = _Trainer(
        model.network,
        arguments,
        collate,
        train_dataset=examples,
        optimizers=(_optimizer(model, run.trial), None),
        callbacks=[callback],
    )
    sampler = _SeededLengthSampler(system.batch_size, lengths=[*map(model.length, examples)])
    sampler.seed, trainer.sampler = run.seed, sampler
    trainer.examples_at_once = system.batch_size
    trainer.remove_callback(PrinterCallback)
    return trainer


def _in_parts(
    model: TrainableModel[Any], examples: Sequence[Any], size: int
) -> list[tuple[Batch, float]]:
    """Split a batch into micro-batches of `size`, each with its share of the batch's labels.

    The share weights its loss, which is a mean over labels.
    """
    parts = [examples[start : start + size] for start in range(0, len(examples), size)]
    batches = [model.inputs(part) | {"labels": model.labels(part)} for part in parts]
    counts = [max(1, int((batch["labels"] != IGNORED).sum())) for batch in batches]
    return [(batch, count / sum(counts)) for batch, count in zip(batches, counts, strict=True)]


def _optimizer(model: TrainableModel[Any], trial: Trial) -> torch.optim.Optimizer:
    """Build AdamW with each parameter's learning rate, and no decay on biases and norms."""
    groups: dict[tuple[float, float], list[torch.nn.Parameter]] = {}
    for name, parameter in model.network.named_parameters():
        key = trial.rate * model.rate_factor(name), trial.decay * (parameter.ndim > 1)
        groups.setdefault(key, []).append(parameter)
    return torch.optim.AdamW(
        [{"params": own, "lr": lr, "weight_decay": decay} for (lr, decay), own in groups.items()],
        fused=True,
    )


class _SeededLengthSampler(LengthGroupedSampler):
    """A sampler that groups examples by length, and shuffles by the seed and the epoch alone.

    The library's own uses the global generator, so a resumed epoch would be shuffled anew.
    """

    seed: int

    def set_epoch(self, epoch: int) -> None:
        self.generator = torch.Generator().manual_seed(self.seed * 10**6 + epoch)


class _Trainer(Trainer):
    """A Trainer that groups examples by length, and uses micro-batches when memory runs out."""

    sampler: Iterable[int]
    examples_at_once: int

    def training_step(self, model: Any, inputs: Any, num_items_in_batch: Any = None) -> Any:
        """Compute a batch's gradients, halving the micro-batches whenever memory runs out."""
        while self.examples_at_once > 1:
            with suppress(torch.OutOfMemoryError):
                return self._add_gradients(model, inputs)
            model.zero_grad()
            self.examples_at_once //= 2
            log.warning("Memory ran out; going on with %d examples at once", self.examples_at_once)
        return self._add_gradients(model, inputs)

    def _add_gradients(self, model: Any, inputs: Any) -> Any:
        """Accumulate the gradients of a batch over its micro-batches, and return its loss."""
        losses = []
        for part, share in inputs["in_parts"](self.examples_at_once):
            self._share = share
            losses.append(super().training_step(model, part))
        return torch.stack(losses).sum()

    def compute_loss(self, *arguments: Any, **named: Any) -> Any:
        """Return a micro-batch's loss, weighted by its share of the batch's labels."""
        return self._share * super().compute_loss(*arguments, **named)

    def _get_train_sampler(self, train_dataset: Any = None) -> Any:
        return self.sampler


class _StepTimer(TrainerCallback):
    """A callback that records when each step ends, and stops once enough steps are timed."""

    def __init__(self) -> None:
        self.ends: list[float] = []

    def on_step_end(self, args: Any, state: Any, control: Any, **more: Any) -> None:
        """Record the time, and stop the training once enough steps are timed."""
        if args.device.type == "cuda":
            torch.cuda.synchronize()
        self.ends.append(time.monotonic())
        is_late = len(self.ends) >= 3 and self.ends[-1] - self.ends[0] > TIMED_SECONDS
        control.should_training_stop |= is_late or len(self.ends) > TIMED_STEPS


class _TrainingMonitor(TrainerCallback):
    """A callback that saves checkpoints, calls `after_epoch`, and stops when done or diverged."""

    def __init__(self, epochs: int, after_epoch: Callable[[int], None]) -> None:
        self._epochs, self._after_epoch, self._saved = epochs, after_epoch, time.monotonic()

    def on_step_end(self, args: Any, state: Any, control: Any, **more: Any) -> None:
        """Have a checkpoint saved if enough time has passed since the last one."""
        # Not at an epoch's end: a run resumed there would skip `after_epoch`.
        is_due = time.monotonic() - self._saved >= CHECKPOINT_SECONDS
        if is_due and not float(state.epoch).is_integer():
            control.should_save, self._saved = True, time.monotonic()

    def on_epoch_end(self, args: Any, state: Any, control: Any, **more: Any) -> None:
        """Call `after_epoch`, and stop the training after its last epoch."""
        self._after_epoch(round(state.epoch))
        control.should_training_stop |= round(state.epoch) >= self._epochs

    def on_log(self, args: Any, state: Any, control: Any, **more: Any) -> None:
        """Log an epoch's loss, and raise `DivergedError` if it is not finite."""
        if (loss := more["logs"].get("loss")) is None:
            return
        log.info("Epoch %d: loss %.4f", round(state.epoch), loss)
        if not loss < float("inf"):
            raise DivergedError(round(state.epoch))


def _last_complete_checkpoint(folder: Path) -> str | None:
    """Return the newest complete checkpoint in a folder, and delete incomplete newer ones.

    The Trainer writes its state last, and only then drops the previous checkpoint.
    """
    found = sorted(folder.glob("checkpoint-*"), key=lambda path: int(path.name.split("-")[1]))
    for checkpoint in reversed(found):
        try:
            step = json.loads((checkpoint / TRAINER_STATE_NAME).read_bytes())["global_step"]
        except (FileNotFoundError, ValueError):
            shutil.rmtree(checkpoint)
        else:
            log.info("Resuming from the checkpoint of step %d", step)
            return str(checkpoint)
    return None
