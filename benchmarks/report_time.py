"""Time the report on simulated systems, from their stored predictions.

No solver runs: each system's `ilp` variant is simulated too, as its likeliest relations. The times
of the steps are from Snakemake's log. Most of the scoring goes to temporal awareness, and most of a
figure's time to matplotlib.
"""

import argparse
import random
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import yaml
from corpora import MENTIONS, PREDICTED_PAIRS, TEMPRE, as_i2b2, measure
from invented import invent_note

from tempre.config.reserved_names import FIXED_BASELINES
from tempre.core.relations import Relation
from tempre.core.tables import PAIR, prediction_table, read_table, write_table
from tempre.util.files import write_json

RELATIONS = np.array([relation.value for relation in Relation])
FAMILIES = ["llama-3.3-70b-instruct", "qwen3-8b", "gemma_2-9b", "gpt", "mixtral-8x7b-instruct-v0.1"]


def prepare(folder: Path, systems: int, notes: int) -> None:
    (folder / "notes").mkdir(parents=True)
    truth: dict[tuple[str, ...], Relation] = {}
    for number in range(notes):
        links = invent_note(rng := random.Random(number), MENTIONS, PREDICTED_PAIRS)
        (folder / f"notes/{number}.xml").write_text(as_i2b2(rng, links))
        truth |= {(str(number), *pair): relation for pair, relation in links.items()}
    names = [f"{FAMILIES[number % len(FAMILIES)]}-{number}" for number in range(systems)]
    dataset = {"format": "i2b2", "path": "notes"}
    (folder / "corpus.yaml").write_text(yaml.safe_dump({"datasets": {"invented": dataset}}))
    target = "results/invented/pairs/gold.parquet"
    command = [TEMPRE, "run", target, "--configfile", "corpus.yaml"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    files = {"predictions": dict.fromkeys(names, "not read")}
    config = {"datasets": {"invented": dataset | files}, "enforce": {"methods": "ilp"}}
    (folder / "my.yaml").write_text(yaml.safe_dump(config))

    pairs = read_table(folder / target)[PAIR]
    is_true = np.array([truth[key] for key in pairs.itertuples(index=False)])[:, None] == RELATIONS
    for seed, name in enumerate([*names, *FIXED_BASELINES]):
        simulate(folder / "results/invented", name, pairs, is_true, np.random.default_rng(seed))


def simulate(
    folder: Path, name: str, pairs: pd.DataFrame, is_true: np.ndarray, rng: np.random.Generator
) -> None:
    """Systems differ in skill, in their bias toward Yes, and by document."""
    documents, _ = pd.factorize(pairs["document"])
    skill = (
        rng.uniform(0.2, 3)
        * (name not in FIXED_BASELINES)
        * rng.uniform(0.5, 1.5, documents.max() + 1)
    )
    scores = skill[documents, None] * is_true + rng.normal(rng.uniform(-2, 0.5), 1, is_true.shape)
    raw = pairs.assign(relations=pd.Series([RELATIONS[row].tolist() for row in scores > 0]))
    best = pairs.assign(relations=pd.Series(RELATIONS[scores.argmax(axis=1), None].tolist()))
    solves = pd.DataFrame({"document": ["0"], "solver": "none", "gap": 0.0, "seconds": 0.0})
    tables = {
        f"predictions/{name}/ilp": prediction_table(best),
        f"enforcement/{name}/ilp/labellings": best.assign(seed=0),
        f"enforcement/{name}/ilp/solves": solves,
    } | ({} if name in FIXED_BASELINES else {f"predictions/{name}/raw": prediction_table(raw)})
    for path, table in tables.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        write_table(table, folder / f"{path}.parquet")
    (folder / "imports").mkdir(exist_ok=True)
    counts = {"pairs": len(pairs), "predicted": len(pairs), "outside": 0, "unmatched": {}}
    write_json({"dataset": "invented", "system": name} | counts, folder / f"imports/{name}.json")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--systems", type=int, default=30)
    parser.add_argument("--notes", type=int, default=140, help=f"of {PREDICTED_PAIRS} pairs each")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="a new one, to look at")
    options = parser.parse_args()
    print("| task | notes | seconds | against the smaller | peak GiB |\n" + "|---" * 5 + "|")
    with TemporaryDirectory() as name:
        prepare(folder := options.keep or Path(name), options.systems, options.notes)
        run = "run figures --configfile my.yaml --cores 2"
        measure("Scoring and the report", run, {options.notes: folder})
        measure("Again, with the scores stored", f"{run} --forceall", {options.notes: folder})


if __name__ == "__main__":
    main()
