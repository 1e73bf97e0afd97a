"""The names that users choose, and those that are taken."""

from typing import Annotated

from pydantic import Field

NAME = r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}"
"""Names become folders, wildcards and table cells, so they hold nothing that those interpret."""

Name = Annotated[str, Field(pattern=f"^{NAME}$")]

FIXED_BASELINES = ("word-order", "all-yes", "majority")
DISTANCE = "distance"
"""The one baseline that learns from the training split."""
BASELINES = (*FIXED_BASELINES, DISTANCE)
NEAREST_TIME = "nearest-time"
DICTIONARY = "dictionary"
"""The baseline for taggers."""
ORACLE = "oracle"
ENSEMBLE = "-ensemble"
"""The suffix that turns a trained system's name into that of the ensemble of its seeds."""
GOLD = "gold"
"""The name that stands for the gold labels where they are shown beside the systems."""
