"""Time the strategies with scored answers on the same MACCROBAT dev notes, with all their pairs.

    python benchmarks/strategies.py /data/MACCROBAT2020 --notes 1 --threads 1

The tokens are those that were computed, including the note. A `compact` pair adds about 10, and the
rest is its share of the note, so a note with few pairs gains less.
"""

import argparse
from pathlib import Path
from statistics import median
from typing import Final

from methods import add_setup, read_setup, started

from tempre.config import Dataset, Prompt
from tempre.corpora import read_corpus
from tempre.pairs.gold import gold_pairs

STRATEGIES: Final = ("batchqa", "choice", "compact")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("maccrobat", type=Path, help="the folder of its .ann and .txt files")
    add_setup(parser)
    parser.add_argument("--notes", type=int, default=2, help="those nearest to the median of pairs")
    options = parser.parse_args()
    dev = read_corpus(Dataset(format="maccrobat", split="dev"), options.maccrobat).documents
    tasks = [(note, gold_pairs(note)) for note in dev]
    usual = median(len(pairs) for _, pairs in tasks)
    tasks = sorted(tasks, key=lambda task: abs(len(task[1]) - usual))[: options.notes]
    count = sum(len(pairs) for _, pairs in tasks)

    print(f"{count} pairs of {len(tasks)} notes.\n")
    print("| strategy | tokens/pair | pairs/s | against BatchQA |\n" + "|---" * 4 + "|")
    seconds = {}
    for name in STRATEGIES:
        prompt = Prompt(strategy=name, answers="score")
        with started("tempre", read_setup(options)) as method:  # Anew, so that no note is cached.
            outcomes = [method(prompt, note, pairs) for note, pairs in tasks]
        seconds[name] = sum(outcome.seconds for outcome in outcomes)
        tokens = sum(outcome.tokens for outcome in outcomes)
        lead = seconds["batchqa"] / seconds[name]
        print(f"| {name} | {tokens / count:.1f} | {count / seconds[name]:.3g} | {lead:.1f}× |")


if __name__ == "__main__":
    main()
