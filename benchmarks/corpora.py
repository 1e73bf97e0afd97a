"""Time reading, pairing and scoring on invented notes of i2b2's size, as whole commands."""

import argparse
import csv
import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from invented import Pair, answer, invent_note

from tempre.relations import Relation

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


def write_corpus(folder: Path, notes: int, gold_pairs: int) -> Iterator[list[str]]:
    """Yields the rows of a system that is right 60% of the time, with 25% false alarms."""
    folder.mkdir()
    for number in range(notes):
        rng = random.Random(number)
        truth = invent_note(rng, MENTIONS, PREDICTED_PAIRS)
        gold = dict(rng.sample(sorted(truth.items()), gold_pairs))
        (folder / f"{number}.xml").write_text(as_i2b2(rng, gold))
        for pair, said in answer(rng, truth, 0.6, 0.25).items():
            for relation in [r.value for r in Relation if said[r] > 0.5] or [""]:
                yield [str(number), *pair, relation]


def measure(arguments: Sequence[str | Path]) -> tuple[float, float, bytes]:
    """Seconds, peak GiB and output."""
    began = time.perf_counter()
    with subprocess.Popen([TEMPRE, *arguments, "--json"], stdout=subprocess.PIPE) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"tempre {arguments[0]} failed")
    return time.perf_counter() - began, usage.ru_maxrss / 2**20, output


def pairing(folder: Path, sizes: Sequence[int], rules: Sequence[str]) -> None:
    first = None
    for notes in sizes:
        if not (corpus := folder / f"pairing-{notes}").exists():
            list(write_corpus(corpus, notes, GOLD_PAIRS))
        seconds, memory, output = measure(
            ["corpus", corpus, "--format", "i2b2", "--candidate-rules", *rules]
        )
        pairs, first = json.loads(output)["reach"][-1]["added"], first or seconds
        cells = f"{pairs:,} | {seconds:.1f} | {seconds / first:.1f}× | {memory:.2f}"
        print(f"| read and pair, {len(rules)} rules | {notes:,} | {cells} |", flush=True)


def scoring(folder: Path, sizes: Sequence[int]) -> None:
    first = None
    for notes in sizes:
        corpus, predictions = folder / f"scoring-{notes}", folder / f"{notes}.csv"
        with predictions.open("w", newline="") as file:
            rows = write_corpus(corpus, notes, PREDICTED_PAIRS)
            csv.writer(file).writerows([["document", "source", "target", "relation"], *rows])
        seconds, memory, _ = measure(["score", predictions, "--corpus", corpus, "--format", "i2b2"])
        first = first or seconds
        cells = (
            f"{notes * PREDICTED_PAIRS:,} | {seconds:.1f} | {seconds / first:.1f}× | {memory:.2f}"
        )
        print(f"| `tempre score` | {notes:,} | {cells} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dependency", action="store_true", help="also with spaCy's parser")
    options = parser.parse_args()
    rules = ["anchors", "consecutive", "adjacent", "head"]
    print(
        "| task | notes | pairs | seconds | against the smaller | peak GiB |\n" + "|---" * 6 + "|"
    )
    with TemporaryDirectory() as name:
        pairing(Path(name), (310, 3100), rules)
        if options.dependency:
            pairing(Path(name), (310, 3100), [*rules, "dependency"])
        scoring(Path(name), (60, 600))


if __name__ == "__main__":
    main()
