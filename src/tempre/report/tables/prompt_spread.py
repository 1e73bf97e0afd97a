"""How far F1 moves between prompts that differ only in their seed or their order of questions."""

from collections.abc import Sequence

import pandas as pd

from tempre.config.systems import System
from tempre.core.system_names import model_and_prompt
from tempre.report.row_selection import KEYS

MEASURES = ["runs", "f1_mean", "f1_sd", "f1_min", "f1_max"]


def spread(scores: pd.DataFrame, systems: Sequence[System]) -> pd.DataFrame:
    """Return the mean and range of F1 for systems that differ only in seed or question order.

    A group goes by the name of its first system.
    """
    firsts: dict[object, str] = {}
    groups = {}
    for system in systems:
        if system.prompt:
            model, _ = model_and_prompt(system.name)
            without_chance = system.prompt.model_copy(update={"seed": 0, "order": "random"})
            first = firsts.setdefault((system.dataset, model, without_chance), system.name)
            groups[system.dataset, system.name] = first
    keys = zip(scores["dataset"], scores["system"], strict=True)
    own = scores.assign(system=[groups.get(key, "") for key in keys]).query("system != ''")
    f1 = own.groupby(KEYS, sort=False)["f1"].agg(["size", "mean", "std", "min", "max"])
    table = f1.set_axis(MEASURES, axis="columns").reset_index()
    return table[table["runs"] > 1]
