"""Time reading, pairing and scoring on invented notes of i2b2's size, as whole commands.

    python benchmarks/corpora.py --dependency

A note has 100 mentions and 230 gold pairs in about 550 words. For scoring, each has 500 gold pairs,
and the time covers reading both files and all scores of the predictions and the baselines.
"""

import argparse
import csv
import os
import random
import shlex
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from invented import Pair, answer, invent_note

from tempre.core.relations import Relation

TEMPRE = str(Path(sys.executable).with_name("tempre"))
MENTIONS, GOLD_PAIRS, PREDICTED_PAIRS = 100, 230, 500
WORDS = ["was", "noted", "and", "then", "she", "had", "with", "no", "after", "given"]
HEADS = [f"sign{a}{b}" for a in "abcdefghijkl" for b in "abcdefghij"]


def as_i2b2(rng: random.Random, links: dict[Pair, Relation]) -> str:
    """About 500 words in 33 sentences, after an admission and a discharge date."""
    text, tags = "\n", []
    for number in range(MENTIONS):
        text += f"{' '.join(rng.choices(WORDS, k=3))} "
        name = f"2014-03-0{number + 1}" if number < 2 else f"the {rng.choice(HEADS)}"
        span = f'start="{len(text)}" end="{len(text) + len(name)}" text="{name}"'
        tags.append(f'<{"TIMEX3" if number < 2 else "EVENT"} id="m{number}" {span} />')
        if number < 2:
            tags.append(
                f'<SECTIME id="S{number}" {span} type="{("ADMISSION", "DISCHARGE")[number]}" />'
            )
        text += name + (" .\nThen " if number % 3 == 1 else " ")
    tags += [
        f'<TLINK fromID="{source}" toID="{target}" type="{relation.coarse.upper()}" />'
        for (source, target), relation in links.items()
    ]
    return f"<Note><TEXT><![CDATA[{text}]]></TEXT><TAGS>{''.join(tags)}</TAGS></Note>"


def write_corpus(folder: Path, notes: int, gold_pairs: int) -> Path:
    """With predictions that are right 60% of the time, and have 25% false alarms."""
    (folder / "notes").mkdir(parents=True)
    with (folder / "predictions.csv").open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["document", "source", "target", "relation"])
        for number in range(notes):
            rng = random.Random(number)
            truth = invent_note(rng, MENTIONS, PREDICTED_PAIRS)
            gold = dict(rng.sample(sorted(truth.items()), gold_pairs))
            (folder / f"notes/{number}.xml").write_text(as_i2b2(rng, gold))
            for pair, said in answer(rng, truth, 0.6, 0.25).items():
                relations = [relation.value for relation in Relation if said[relation] > 0.5]
                rows.writerows([number, *pair, name] for name in relations or [""])
    return folder


def measure(task: str, command: str, folders: Mapping[int, Path]) -> None:
    """A row for each size, with the peak memory of the command's largest process."""
    first = None
    for notes, folder in folders.items():
        began = time.perf_counter()
        with (folder / "output").open("w") as output:
            arguments = [TEMPRE, *shlex.split(command)]
            process = subprocess.Popen(arguments, cwd=folder, stdout=output, stderr=output)
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit((folder / "output").read_text())
        seconds = time.perf_counter() - began
        first = first or seconds
        cells = f"{seconds:.1f} | {seconds / first:.1f}× | {usage.ru_maxrss / 2**20:.2f}"
        print(f"| {task} | {notes:,} | {cells} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dependency", action="store_true", help="also with spaCy's parser")
    options = parser.parse_args()
    print("| task | notes | seconds | against the smaller | peak GiB |\n" + "|---" * 5 + "|")
    with TemporaryDirectory() as name:
        sparse = {n: write_corpus(Path(name, str(n)), n, GOLD_PAIRS) for n in (310, 3100)}
        pairing = "corpus notes --format i2b2 --candidate-rules anchors consecutive adjacent head"
        measure("`tempre corpus`, four rules", pairing, sparse)
        if options.dependency:
            measure("`tempre corpus`, five rules", f"{pairing} dependency", sparse)
        dataset = "datasets={d: {format: i2b2, path: notes, pairs: [gold, candidates]}}"
        run = f"run results/d/pairs/asked.parquet --config '{dataset}'"
        measure("A run up to its pair tables", run, sparse)
        dense = {n: write_corpus(Path(name, str(n)), n, PREDICTED_PAIRS) for n in (60, 600)}
        measure("`tempre score`", "score predictions.csv --corpus notes --format i2b2", dense)


if __name__ == "__main__":
    main()
