"""Trained models and the scores of trials, found by their recipe, so that each is trained once.

A recipe holds all that decides a training: the checkpoint's revision, the content of the notes, and
the settings. It holds no name, path or id.
"""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Any

from tempre.config import Supervised
from tempre.config.key_marks import Changes, set_values
from tempre.config.supervised import Decoding, Trial
from tempre.core.documents import Document
from tempre.core.stable_ids import digest_notes
from tempre.util.digests import digest, fingerprint
from tempre.util.files import locked, make_closed_folder, read_json, write_json

VERSION = 1
"""The version of the training code. Raise it when a change alters what is learned, to retrain."""


def bundled_wording(system: Supervised) -> dict[str, list[str]]:
    """Hash the bundled templates that a system's prompt uses, if it has a prompt."""
    if not system.prompt:
        return {}
    from tempre.zeroshot.prompt_templates import FOLDERS, digest_templates  # It loads Jinja.

    return {"wording": [digest_templates(system.prompt, scheme) for scheme in FOLDERS]}


class Entry:
    """The folder that caches one training.

    A model in it counts only while its files are unchanged.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def model(self, name: str = "model") -> Path | None:
        """Return the folder of the saved model, or None if it is missing or has changed."""
        saved = self._read(f"{name}.json")
        return self.folder / name if saved and saved == fingerprint(self.folder / name) else None

    @contextmanager
    def saving(self, name: str = "model") -> Iterator[Path]:
        """Yield a cleared path to save a model to, and then record its files' fingerprint."""
        shutil.rmtree(self.folder / name, ignore_errors=True)
        yield self.folder / name
        write_json(fingerprint(self.folder / name), self.folder / f"{name}.json")

    def take_over(self, other: Path) -> None:
        """Move the model or the scores in another folder into this one."""
        if rows := Entry(other).scores():
            self.add_scores(rows)
        elif (other / "model").is_dir() and not self.model():
            with self.saving() as folder:
                (other / "model").rename(folder)
        shutil.rmtree(other)

    def scores(self) -> list[dict[str, Any]]:
        """Return a trial's rows of scores on dev."""
        return self._read("scores.json") or []

    def unscored(self, system: Supervised) -> list[int]:
        """Return the epochs of the system's grid that lack dev scores for some decoding setting."""
        rows = self._scores_by_setting()
        return [
            epoch
            for epoch in system.epochs
            if any((epoch, decoding) not in rows for decoding in system.decodings)
        ]

    def grid_scores(self, system: Supervised) -> list[dict[str, Any]]:
        """Return a finished trial's row for each of the grid's epochs and decodings."""
        rows = self._scores_by_setting()
        return [rows[setting] for setting in product(system.epochs, system.decodings)]

    def _scores_by_setting(self) -> dict[tuple[int, Decoding], dict[str, Any]]:
        """Index the dev scores by epoch and decoding. A later row replaces an earlier one."""
        rows = self.scores()
        return {(row["epochs"], Decoding(row["beams"], row["threshold"])): row for row in rows}

    def add_scores(self, rows: Sequence[Mapping[str, Any]]) -> None:
        write_json([*self.scores(), *rows], self.folder / "scores.json")

    def _read(self, name: str) -> Any:
        """Read a JSON file of the entry, or return None if it is missing or damaged.

        It is then made again.
        """
        try:
            return read_json(self.folder / name)
        except (FileNotFoundError, ValueError):
            return None


class ModelStore:
    """The cache of one system's trained models and dev scores, keyed by what decides a training."""

    def __init__(
        self,
        root: Path,
        name: str,
        system: Supervised,
        checkpoint: str,
        language: str,
        notes: Mapping[str, Sequence[Document]],
    ) -> None:
        """Open the cache under `root` for a system and its training data.

        `checkpoint` is the checkpoint's revision, and `notes` has the parts train, dev and
        unlabelled.
        """
        self._root, self.name = root, name
        self._recipe = {
            "version": VERSION,
            "checkpoint": checkpoint,
            "language": language,
            "most_epochs": max(system.epochs),
            **{part: digest_notes(documents) for part, documents in notes.items()},
            **set_values(system, Changes.EVERYTHING, Changes.TRAINING),
            **bundled_wording(system),
        }

    def find_trial(self, trial: Trial) -> Entry:
        """Return a trial's entry only to read it. It is empty if the trial has not been run."""
        recipe, folder = self._locate(trial, {})
        return Entry(self._former(recipe) or folder)

    def has_model(self, trial: Trial, **final: int) -> bool:
        """Return whether the cache holds a model for these hyperparameters, epochs and seed."""
        recipe, folder = self._locate(trial, final)
        return bool(self._former(recipe) or Entry(folder).model())

    def _former(self, recipe: Mapping[str, Any]) -> Path | None:
        """Return the folder in which an older version of tempre kept this training, if any."""
        from tempre import migrations  # Every job loads this module, and few need the migrations.

        return migrations.former_training(self._root, self.name, recipe)

    def _locate(self, trial: Trial, final: Mapping[str, int]) -> tuple[dict[str, Any], Path]:
        """Return the full recipe of a trial or a final training, and the folder that caches it."""
        recipe = self._recipe | {"trial": trial._asdict(), **final}
        return recipe, self._root / ("final" if final else "trials") / digest(recipe)[:20]

    @contextmanager
    def entry(self, trial: Trial, **final: int) -> Iterator[Entry]:
        """Lock and yield the cache entry of a trial, or of a final training's epochs and seed."""
        recipe, folder = self._locate(trial, final)
        make_closed_folder(self._root)
        with locked(folder.with_suffix(".lock"), "another job is training the same model"):
            entry = Entry(folder)
            folder.mkdir(exist_ok=True)
            if former := self._former(recipe):
                entry.take_over(former)
            write_json(recipe, folder / "recipe.json")
            yield entry
