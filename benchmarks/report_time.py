"""Time `tempre report` on simulated systems, from their stored predictions.

Each system is enforced with `unique`, which needs no solver. Most of the scoring goes to temporal
awareness, and most of a figure's time to matplotlib.
"""

import argparse
import random
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import yaml
from corpora import MENTIONS, PREDICTED_PAIRS, TEMPRE, as_i2b2, measure
from invented import invent_note

from tempre.core.relations import Relation
from tempre.core.tables import PAIR

RELATIONS = np.array([relation.value for relation in Relation])
FAMILIES = ["llama-3.3-70b-instruct", "qwen3-8b", "gemma_2-9b", "gpt", "mixtral-8x7b-instruct-v0.1"]


def prepare(folder: Path, systems: int, notes: int) -> None:
    (folder / "notes").mkdir(parents=True)
    truth: dict[tuple[str, ...], Relation] = {}
    for number in range(notes):
        links = invent_note(rng := random.Random(number), MENTIONS, PREDICTED_PAIRS)
        (folder / f"notes/{number}.xml").write_text(as_i2b2(rng, links))
        truth |= {(str(number), *pair): relation for pair, relation in links.items()}
    pairs = pd.DataFrame([*truth], columns=PAIR)
    is_true = np.array([*truth.values()])[:, None] == RELATIONS
    files = {}
    for seed in range(systems):
        name = f"{FAMILIES[seed % len(FAMILIES)]}-{seed}"
        files[name] = f"{name}.parquet"
        simulate(pairs, is_true, np.random.default_rng(seed)).to_parquet(folder / files[name])
    dataset = {"format": "i2b2", "path": "notes", "predictions": files}
    config = {"datasets": {"invented": dataset}, "enforce": {"methods": "unique", "seeds": 1}}
    (folder / "my.yaml").write_text(yaml.safe_dump(config))
    command = [TEMPRE, "run", "--configfile", "my.yaml"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    for scores in folder.glob("results/invented/scores/*/"):
        shutil.rmtree(scores)


def simulate(pairs: pd.DataFrame, is_true: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    """Systems differ in skill, in their bias toward Yes, and by document."""
    documents, _ = pd.factorize(pairs["document"])
    skill = rng.uniform(0.2, 3) * rng.uniform(0.5, 1.5, documents.max() + 1)
    scores = skill[documents, None] * is_true + rng.normal(rng.uniform(-2, 0.5), 1, is_true.shape)
    return pairs.assign(relations=pd.Series([RELATIONS[row].tolist() for row in scores > 0]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--systems", type=int, default=30)
    parser.add_argument("--notes", type=int, default=140, help=f"of {PREDICTED_PAIRS} pairs each")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="a new one, to look at")
    options = parser.parse_args()
    print("| task | notes | seconds | against the smaller | peak GiB |\n" + "|---" * 5 + "|")
    with TemporaryDirectory() as name:
        prepare(folder := options.keep or Path(name), options.systems, options.notes)
        measure("Scoring and the report", "report", {options.notes: folder})
        measure("Again, with the scores stored", "report", {options.notes: folder})
        again = "run --configfile my.yaml"
        measure("A run with nothing to do", again, {options.notes: folder})


if __name__ == "__main__":
    main()
