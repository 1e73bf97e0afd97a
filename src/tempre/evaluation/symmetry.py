"""Whether a system says the same of a pair in both directions.

Saying Yes to everything is symmetric too, and a random choice of one of five relations is symmetric
for a fifth of the pairs.
"""

import numpy as np
import pandas as pd

from tempre.core.tables import PAIR
from tempre.evaluation.link_arrays import INVERSE, masks_of


def symmetry(answered: pd.DataFrame, pairs: pd.DataFrame) -> dict[str, float | None]:
    """Return the share of pairs whose turned pair got the inverse relations, and their number.

    `answered` holds both directions. A pair without a relation in either is not counted.
    """
    said = answered[PAIR].assign(mask=masks_of(answered))
    turned = said.rename(columns={"source": "target", "target": "source", "mask": "back"})
    both = pairs[PAIR].merge(said, on=PAIR).merge(turned, on=PAIR)
    forth, back = both.loc[(both["mask"] | both["back"]) > 0, ["mask", "back"]].to_numpy().T
    share = float(np.mean(INVERSE[forth] == back)) if len(forth) else None
    return {"symmetry": share, "symmetry_pairs": len(forth)}
