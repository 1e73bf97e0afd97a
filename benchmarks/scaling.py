"""How prompting grows with ten times the pairs, and with a note ten times as long.

    python benchmarks/scaling.py /data/E3C-Corpus

It times scored CoT on random pairs of one note. The long note is that note repeated ten times.
docs/performance.md has a run with a `token_budget` of 16,384.
"""

import argparse
import random
from dataclasses import replace
from itertools import combinations
from pathlib import Path

from methods import add_setup, read_setup, started
from work import least, like_i2b2

from tempre.config import Prompt
from tempre.core.documents import Pair

COT = Prompt(strategy="cot", answers="score")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("e3c", type=Path, help="the top folder of E3C-Corpus")
    add_setup(parser)
    parser.add_argument("--pairs", type=int, default=25)
    options = parser.parse_args()
    setup = read_setup(options)
    note = like_i2b2(options.e3c)[0]
    pairs = [Pair(a, b, frozenset()) for a, b in combinations(note.mentions, 2)]
    random.Random(0).shuffle(pairs)

    print(
        "| note | pairs | s/pair | tokens/pair | against the least | peak GiB |\n"
        + "|---" * 6
        + "|"
    )
    for copies, count in ((1, options.pairs), (1, 10 * options.pairs), (10, options.pairs)):
        with started("tempre", setup) as method:
            outcome = method(
                COT, replace(note, text="\n".join([note.text] * copies)), pairs[:count]
            )
        needed = least(outcome.replies, setup.tokenizer(), setup.config())
        asked = len(outcome.replies)
        print(
            f"| {copies}× | {asked} | {outcome.seconds / asked:.2f} | {outcome.tokens / asked:.0f} "
            f"| {outcome.tokens / needed.tokens:.2f}× | {(outcome.peak or 0) / 2**30:.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
