"""How far F1 moves between prompts that differ only in their seed or their order of questions."""

import pandas as pd

from tempre.config import Config
from tempre.core.system_names import model_and_prompt
from tempre.report.row_selection import KEYS

MEASURES = ["runs", "f1_mean", "f1_sd", "f1_min", "f1_max"]


def spread(scores: pd.DataFrame, settings: Config) -> pd.DataFrame:
    """A group goes by the name of its first system."""
    firsts: dict[object, str] = {}
    groups = {}
    for system in settings.systems:
        if prompt := settings.prompt_of(system):
            model, _ = model_and_prompt(system)
            without_chance = prompt.model_copy(update={"seed": 0, "order": "random"})
            groups[system] = firsts.setdefault((model, without_chance), system)
    own = scores.assign(system=scores["system"].map(groups)).dropna(subset="system")
    f1 = own.groupby(KEYS, sort=False)["f1"].agg(["size", "mean", "std", "min", "max"])
    table = f1.set_axis(MEASURES, axis="columns").reset_index()
    return table[table["runs"] > 1]
