"""The forms in which the Python interface takes predictions."""

import os
from pathlib import Path
from typing import TypeAlias

from tempre.config.dataset_config import absolute
from tempre.enforce import Enforced
from tempre.interchange.prediction_rows import Records

Predictions: TypeAlias = Records | Enforced | str | os.PathLike[str]


def as_path(predictions: Predictions) -> Path | Records | Enforced:
    """Return an absolute path if the predictions name a file, or else return them unchanged."""
    if isinstance(predictions, str | os.PathLike):
        return absolute(os.fspath(predictions), Path())
    return predictions
