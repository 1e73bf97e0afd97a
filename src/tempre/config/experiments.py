"""What an entry under `supervised` gives rise to: its folds, seeds, curve and ensemble.

Each has a name, such as `minilm@fold-2` or `minilm@notes-20@seed-1`, and goes through the ordinary
rules under that name. No name that a user chooses holds an `@`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Self

from tempre.config import Config, Supervised
from tempre.config.reserved_names import ENSEMBLE


@dataclass(frozen=True)
class Experiment:
    """A trained system on one dataset, or one part of it."""

    config: Config = field(compare=False, repr=False)
    dataset: str
    system: str
    """The name of its entry."""
    fold: int | None = None
    notes: int | None = None
    """The number of training notes, at a point of the learning curve."""
    seed: int | None = None
    is_ensemble: bool = False

    @classmethod
    def named(cls, config: Config, dataset: str, name: str) -> Self:
        """Return the experiment that a name such as `minilm@fold-2` stands for."""
        system, *parts = name.split("@")
        if system not in config.supervised:
            return cls(config, dataset, system.removesuffix(ENSEMBLE), is_ensemble=True)
        numbers = {key: int(value) for key, value in (part.split("-") for part in parts)}
        fold, notes, seed = map(numbers.get, ("fold", "notes", "seed"))
        return cls(config, dataset, system, fold, notes, seed)

    @property
    def name(self) -> str:
        """Return the system's name, with its fold, its number of notes and its seed if any."""
        parts = {"fold": self.fold, "notes": self.notes, "seed": self.seed}
        ending = "".join(f"@{key}-{value}" for key, value in parts.items() if value is not None)
        return self.system + (ENSEMBLE if self.is_ensemble else ending)

    @property
    def keys(self) -> dict[str, str]:
        """Return the wildcards of its files."""
        return {"dataset": self.dataset, "system": self.name}

    @property
    def entry(self) -> Supervised:
        """Return its system's entry under `supervised`."""
        return self.config.supervised[self.system]

    @property
    def sources(self) -> list[str]:
        """Return the datasets from which it learns."""
        return self.entry.train_on or [self.dataset]

    @property
    def seeds(self) -> list[int]:
        """Return the seeds of the models that answer for it."""
        return [*range(self.entry.seeds)] if self.is_ensemble else [self.seed or 0]

    @property
    def trainings(self) -> list[Self]:
        """Return the trainings whose models answer for it, which are one, or one for each fold.

        A model that is scored on several datasets lies with the first that it learns from, unless
        the folds of that dataset lie there.
        """
        seed = self.seed if self.notes else None
        training = replace(self, seed=seed, is_ensemble=False)
        if self.fold:
            return [training]
        if folds := self.config.folds_of(self.system, self.dataset):
            return [replace(training, fold=fold) for fold in range(1, folds + 1)]
        homes = [*self.sources, *self.scored_on]
        home = next(name for name in homes if not self.config.folds_of(self.system, name))
        return [replace(training, dataset=home)]

    @property
    def trials(self) -> list[str]:
        """Return the points of the grid of settings that are compared on dev for it."""
        return [*self.entry.trials] if self.entry.has_choices and not self.is_ensemble else []

    @property
    def scored_on(self) -> list[str]:
        """Return the datasets whose notes the model of this training answers."""
        if self.fold or not self.entry.train_on:
            return [self.dataset]
        names = self.entry.datasets or self.config.datasets
        return [name for name in names if not self.config.folds_of(self.system, name)]

    @property
    def in_full(self) -> Self:
        """Return the training on all notes, whose settings a point of the learning curve takes."""
        return replace(self, notes=None, seed=None)

    @property
    def has_own_notes(self) -> bool:
        """Tell whether this training learns from other notes than its dataset's train and dev."""
        return bool(self.entry.train_on or self.fold or self.notes)

    @property
    def repeats(self) -> list[Self]:
        """Return its seeds and the points of its curve, which are scored apart from the ranking."""
        seeds, sizes = range(self.entry.seeds), self.entry.learning_curve or []
        if self.is_ensemble or self.entry.finds_contains or not (len(seeds) > 1 or sizes):
            return []
        points = [replace(self, notes=size, seed=seed) for size in sizes for seed in seeds]
        return [*points, *(replace(self, seed=seed or None) for seed in seeds)]


def ranked(config: Config, dataset: str) -> Iterator[Experiment]:
    """Yield the trained systems of a dataset, each followed by the ensemble of its seeds."""
    for name, entry in config.scored_on(dataset).items():
        yield Experiment(config, dataset, name)
        if entry.seeds > 1 and not entry.finds_contains:
            yield Experiment(config, dataset, name, is_ensemble=True)


def all_experiments(config: Config) -> list[Experiment]:
    """Return everything that a run trains or lets answer, each once."""
    answering = []
    for dataset in config.datasets:
        for system in ranked(config, dataset):
            answering += [system, *system.repeats]
    trainings = [training for each in answering for training in each.trainings]
    return [*dict.fromkeys([*answering, *trainings])]
