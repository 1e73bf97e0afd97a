"""Which pairs of mentions are asked."""

from collections.abc import Mapping
from typing import Any


def with_implied_pair_set(keys: Mapping[str, Any]) -> dict[str, Any]:
    """Return a dataset's keys with the pair set that they imply, if they name none.

    In the commands and in Python, a `pair_list` implies `listed`, and `candidate_rules` imply
    `candidates`. A config must name its pair sets.
    """
    if keys.get("pairs") is None:
        if keys.get("pair_list") is not None:
            return {**keys, "pairs": "listed"}
        if keys.get("candidate_rules") is not None:
            return {**keys, "pairs": "candidates"}
    return dict(keys)
