"""The report's CSV files on seeds, learning curves and ensembles."""

from collections.abc import Sequence
from itertools import chain

import pandas as pd

from tempre.config.systems import System
from tempre.report.tables.relations import Record, text_table
from tempre.supervised.repeat_scores import MEASURES

GROUP = ["dataset", "task", "pairs", "system", "training_notes"]


def gather(
    systems: Sequence[System],
    repeats: Sequence[Sequence[Record]],
    links: Sequence[Record],
    ensembles: Sequence[Record],
) -> dict[str, pd.DataFrame]:
    """Build the CSV tables on seeds, learning curves and ensembles."""
    tasks = {(each.dataset, each.name): each.task for each in systems}
    rows = [row | {"task": tasks[row["dataset"], row["system"]]} for row in chain(*repeats)]
    for system in links:
        for seed in system["seeds"]:
            rows.append(system | seed["scores"] | {"seed": seed["seed"], "task": "links"})
    table = pd.DataFrame(rows, columns=[*GROUP, "seed", *MEASURES, "is_drawn"])
    table = table.astype({"training_notes": "Int64", **dict.fromkeys(MEASURES, float)})
    table["is_drawn"] = table["is_drawn"].eq(True)
    f1 = table.groupby([*GROUP, "is_drawn"], dropna=False)["f1"]
    table = table.assign(
        seeds=f1.transform("size"), f1_mean=f1.transform("mean"), f1_sd=f1.transform("std")
    )
    has_curve = table.groupby(["dataset", "system"])["is_drawn"].transform("any").astype(bool)
    members = [each | {"members": " ".join(each["members"])} for each in ensembles]
    return {
        "seeds": table[~table["is_drawn"] & (table["seeds"] > 1)].drop(columns="is_drawn"),
        "learning_curve": table[has_curve].drop(columns="task"),
        "ensembles": text_table(members, ["dataset", "system", "members"]),
    }
