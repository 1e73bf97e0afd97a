"""Time tempre, the paper's method, vLLM, llama.cpp and lm-evaluation-harness on the same notes.

    pip install --constraint envs/pins.txt lm-eval==0.4.13
    PATH=$PATH:.venv/llama/bin python benchmarks/speed.py /data/E3C-Corpus
    python benchmarks/speed.py /data/E3C-Corpus --notes 1 --threads 1 --peers --native llama-server

All methods have the same model, dtype, device and threads, and take turns note by note. The notes
are the English training cases nearest to i2b2's mean of 514 words. Loading and the checks of the
path are not timed. The slowest methods answer a few pairs of each note, spread by the length of
their replies, and are scaled to all pairs. The table also counts the pairs whose replies equal
tempre's, and compares the tokens computed with the distinct prefixes of all conversations.

docs/performance.md has the first run with a `token_budget` of 16,384, on two notes with 125 pairs.
The second has tempre's defaults and all 53 pairs of one note. Its llama.cpp is that of
llama-cpp-python 0.3.38, built with -DGGML_NATIVE=ON, and keeps its keys in 16 bits where tempre has
float32. conda-forge's build uses no AVX in its own kernels, so it does not show llama.cpp at its
best.

`--peers vLLM` takes the `vllm` on the PATH, with tempre's default command. On a CPU, give it
VLLM_CPU_KVCACHE_SPACE=5. There, --enforce-eager took 11% to 15% more time, n-gram speculative
decoding several times as much, and blocks of 32 tokens are the smallest that it takes.

`--device cuda` times a GPU. `gpu.py` does so without any download.

The estimate of the paper's experiment multiplies the first run's tokens per pair, for generated
answers, by i2b2's pairs. The paper's method computed 5,223 for CoT and 800 for BatchQA, and tempre
336 and 114. The active parameters are 8.5B for Gemma 7B, 12.9B for Mixtral 8x7B, 13B for PMC-LLaMA,
which answers only CoT, and 69B for Llama 2.

The paper's method varies most: its generated CoT rests on four pairs, whose replies differ greatly
in length. With the small model in bfloat16, attention takes about as long as the linear layers,
and gains little from a second thread. Other sizes of a pass and fused activations were no faster.
"""

import argparse
import shlex
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from methods import Method, Outcome, Setup, add_setup, read_setup, started
from work import Least, least, like_i2b2, multiply_rate

from tempre.config import Prompt
from tempre.core.documents import Document
from tempre.pairs.gold import gold_pairs
from tempre.zeroshot.shards import Shard

PROMPTS = {
    f"{strategy}-{answers}": Prompt(strategy=strategy, answers=answers)
    for strategy in ("cot", "batchqa")
    for answers in ("score", "generate")
}
PEERS = ("authors", "harness", "llama.cpp", "vLLM")
# The fastest settings found on a CPU. conda-forge's build converts 16-bit keys slowly.
PACKAGED, NATIVE = "-fa off -ctk f32 -ctv f32", "-fa off"
HEADER = (
    "| prompt | method | pairs/s | tempre's lead | peak GiB | tokens/pair | against the least "
    "| share of the rate | same replies |"
)


@dataclass(frozen=True)
class Entrant:
    setup: Setup
    pairs: int | None = None
    """Of each note, if not all."""


@dataclass
class Total:
    seconds: float = 0.0
    tokens: float = 0.0
    peak: int | None = None
    same: list[bool] = field(default_factory=list)

    def add(self, outcome: Outcome, ours: Outcome, picked: Sequence[int]) -> None:
        scale = len(ours.replies) / len(picked)
        self.seconds += outcome.note_seconds + outcome.seconds * scale
        self.tokens += outcome.note_tokens + outcome.tokens * scale
        self.peak = outcome.peak
        for index, replies in zip(picked, outcome.replies, strict=True):
            found, expected = (
                [r.text for r in each.values()] for each in (replies, ours.replies[index])
            )
            self.same.append(found == expected)


def typical(ours: Outcome, count: int) -> list[int]:
    """The middles of `count` equal parts of the pairs, in the order of their replies' length."""
    lengths = [sum(reply.reply_tokens for reply in each.values()) for each in ours.replies]
    ordered = sorted(range(len(lengths)), key=lengths.__getitem__)
    return sorted({ordered[(2 * part + 1) * len(ordered) // (2 * count)] for part in range(count)})


def compare(
    prompt: Prompt, notes: Sequence[Document], entrants: dict[str, Entrant]
) -> tuple[dict[str, Total], Least]:
    names = [name for name in entrants if name != "harness" or prompt.answers == "score"]
    with ExitStack() as stack:
        methods = {name: stack.enter_context(started(name, entrants[name].setup)) for name in names}
        return take_turns(prompt, [(note, gold_pairs(note)) for note in notes], methods, entrants)


def take_turns(
    prompt: Prompt, work: Shard, methods: dict[str, Method], entrants: dict[str, Entrant]
) -> tuple[dict[str, Total], Least]:
    setup = entrants["tempre"].setup
    totals, needed = {name: Total() for name in methods}, Least()
    for note, pairs in work:
        ours = methods["tempre"](prompt, note, pairs)
        needed += least(ours.replies, setup.tokenizer(), setup.config())
        for name, method in methods.items():
            picked = typical(ours, entrants[name].pairs or len(pairs))
            outcome = ours if name == "tempre" else method(prompt, note, [pairs[i] for i in picked])
            totals[name].add(outcome, ours, picked)
            took = f"{len(picked)} pairs in {outcome.seconds:.1f} s"
            print(f"{note.id}, {prompt.strategy}-{prompt.answers}, {name}: {took}", file=sys.stderr)
    return totals, needed


def row(name: str, totals: dict[str, Total], needed: Least, rate: float) -> list[str]:
    total, ours = totals[name], totals["tempre"]
    pairs = len(ours.same)
    return [
        name,
        f"{pairs / total.seconds:.3g}",
        "" if total is ours else f"{total.seconds / ours.seconds:.1f}×",
        f"{total.peak / 2**30:.2f}" if total.peak else "",
        f"{total.tokens / pairs:,.0f}",
        f"{total.tokens / needed.tokens:.2f}×",
        f"{needed.operations / total.seconds / rate:.0%}",
        "" if total is ours else f"{sum(total.same)} of {len(total.same)}",
    ]


def entrants_of(options: argparse.Namespace) -> dict[str, Entrant]:
    setup = replace(read_setup(options), gguf=options.gguf, slots=options.slots)
    # A GPU is fast enough for all pairs, and needs them to fill its batches.
    on_cpu = options.device == "cpu"
    packaged = replace(setup, server=f"llama-server {PACKAGED * on_cpu}")
    known = {
        "authors": Entrant(setup, options.sample),
        "harness": Entrant(setup, options.sample if on_cpu else None),
        "llama.cpp": Entrant(packaged, options.slots if on_cpu else None),
        "vLLM": Entrant(replace(setup, server=options.vllm)),
    }
    entrants = {"tempre": Entrant(setup)} | {name: known[name] for name in options.peers}
    if options.native:
        server = f"{shlex.quote(str(options.native.absolute()))} {NATIVE * on_cpu}"
        entrants["llama.cpp, native"] = Entrant(replace(setup, server=server))
    return entrants


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("e3c", type=Path, help="the top folder of E3C-Corpus")
    add_setup(parser)
    parser.add_argument("--notes", type=int, default=2, help="those nearest to i2b2's mean length")
    parser.add_argument(
        "--sample", type=int, default=2, help="pairs a note, for the scaled methods"
    )
    parser.add_argument("--prompts", nargs="+", choices=PROMPTS, default=[*PROMPTS])
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS[:3])
    parser.add_argument("--native", type=Path, help="a llama-server built for this machine")
    parser.add_argument("--vllm", default="", help="further arguments for the vllm on the PATH")
    parser.add_argument("--slots", type=int, default=Setup.slots, help="of llama.cpp")
    parser.add_argument("--gguf", type=Path, help="--model for llama.cpp, unless it is a SmolLM2")
    options = parser.parse_args()
    entrants = entrants_of(options)
    setup = entrants["tempre"].setup
    notes = like_i2b2(options.e3c)[: options.notes]

    rates, results = [multiply_rate(setup.model, setup.threads)], {}
    for prompt in options.prompts:
        results[prompt] = compare(PROMPTS[prompt], notes, entrants)
        rates.append(multiply_rate(setup.model, setup.threads))
    print(HEADER + "\n" + "|---" * 9 + "|")
    for prompt, (totals, needed) in results.items():
        for name in totals:
            print("|", " | ".join([prompt, *row(name, totals, needed, max(rates))]), "|")
    print(f"\nMatrix products: {min(rates) / 1e9:,.0f} to {max(rates) / 1e9:,.0f} GFLOP/s.")


if __name__ == "__main__":
    main()
