"""Time the tuned path against the authors' way, on the same E3C notes, model, dtype and device.

The tuned path answers every pair of each note, since that is what it shares the note among. The
authors' way shares nothing among pairs, so it answers a few and is scaled to all.
"""

import argparse
import resource
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
import transformers
from authors import AuthorsBackend
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from tempre.backends import Backend
from tempre.backends.transformers.backend import TransformersBackend, load_pretrained
from tempre.backends.weights import fetch
from tempre.config import Dataset, Model, Prompt
from tempre.corpora import read_corpus
from tempre.documents import Document, Pair
from tempre.pairs.gold import gold_pairs
from tempre.zeroshot.journal import Journal
from tempre.zeroshot.runner import ask_document
from tempre.zeroshot.strategies import make_strategy

PROMPTS = {
    f"{strategy}-{answers}": Prompt(strategy=strategy, answers=answers)
    for strategy in ("cot", "batchqa")
    for answers in ("score", "generate")
}


@dataclass
class Cost:
    seconds: float = 0.0
    tokens: float = 0.0


def spread(count: int, among: int) -> list[int]:
    """The middles of `count` equal parts."""
    return sorted({(2 * part + 1) * among // (2 * count) for part in range(count)})


def load(settings: Model, random: str | None) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    """Random weights cost as much as trained ones, and are the same at every call."""
    if not random:
        return load_pretrained(settings, fetch(settings))
    tokenizer = transformers.AutoTokenizer.from_pretrained(settings.id)
    config = transformers.AutoConfig.for_model(random, vocab_size=len(tokenizer))
    torch.manual_seed(0)
    with torch.device(str(settings.device_map)):
        model = transformers.AutoModelForCausalLM.from_config(config, dtype=settings.dtype)
    return model.eval(), tokenizer


def clock() -> float:
    """Waits for the GPU, which runs behind the program."""
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
    return time.perf_counter()


def timed(
    backend: Backend, prompt: Prompt, document: Document, pairs: Sequence[Pair]
) -> tuple[float, list[list[str]]]:
    strategy = make_strategy(prompt)
    with TemporaryDirectory() as folder:
        journal = Journal(Path(folder), {}, strategy.decoding, document.text)
        began = clock()
        answered = ask_document(document, pairs, strategy, journal, lambda: backend)
        seconds = clock() - began
    return seconds, [[exchange.reply.text for exchange in each] for each in answered]


def compare(
    tuned: TransformersBackend,
    authors: AuthorsBackend,
    prompt: Prompt,
    notes: Sequence[Document],
    sample: int,
) -> str:
    """The two ways take turns note by note, so that a busy machine slows both."""
    ours, theirs = Cost(), Cost()
    total, same = 0, []
    for note in notes:
        pairs = gold_pairs(note)
        picked = spread(sample, len(pairs))
        tuned.engine.computed = authors.computed = 0
        seconds, replies = timed(tuned, prompt, note, pairs)
        slow, expected = timed(authors, prompt, note, [pairs[index] for index in picked])
        scale = len(pairs) / len(picked)
        ours.seconds += seconds
        ours.tokens += tuned.engine.computed
        theirs.seconds += slow * scale
        theirs.tokens += authors.computed * scale
        total += len(pairs)
        same += [replies[index] == reply for index, reply in zip(picked, expected, strict=True)]
        print(
            f"{note.id}: {len(note.text)} characters, {len(pairs)} pairs, "
            f"{slow * scale / seconds:.1f}×",
            file=sys.stderr,
        )
    cells = [
        f"{theirs.seconds / total:.3f} | {ours.seconds / total:.3f}",
        f"**{theirs.seconds / ours.seconds:.1f}×**",
        f"{theirs.tokens / total:,.0f} | {ours.tokens / total:,.0f}",
        f"{sum(same)} of {len(same)}",
    ]
    return f"| {prompt.strategy}, {prompt.answers} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("e3c", type=Path, help="the top folder of E3C-Corpus")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument(
        "--random",
        metavar="ARCHITECTURE",
        help="random weights in its default shape ('mistral' is 7B), with the tokenizer of --model",
    )
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--dtype", default="float32")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--notes", type=int, default=5, help="evenly spread by length")
    parser.add_argument("--sample", type=int, default=2, help="pairs a note, the authors' way")
    parser.add_argument(
        "--prompts", nargs="+", choices=PROMPTS, default=["cot-score", "batchqa-score"]
    )
    options = parser.parse_args()

    torch.set_num_threads(options.threads)
    corpus = read_corpus(Dataset(format="e3c", split="train"), options.e3c)
    by_length = sorted(corpus.documents, key=lambda document: len(document.text))
    notes = [by_length[index] for index in spread(options.notes, len(by_length))]
    model = Model(id=options.model, dtype=options.dtype, device_map=options.device)
    authors = AuthorsBackend(*load(model, options.random))
    second_copy = torch.cuda.memory_allocated()
    tuned = TransformersBackend(*load(model, options.random), model)
    for backend in (tuned, authors):
        timed(backend, PROMPTS["cot-score"], by_length[0], gold_pairs(by_length[0])[:2])

    print(f"The tuned way runs on the {tuned.engine.name} path.\n")
    print("| prompt | authors' s/pair | tuned s/pair | speed-up ", end="")
    print("| authors' tokens/pair | tuned tokens/pair | same replies |\n" + "|---" * 7 + "|")
    for name in options.prompts:
        print(compare(tuned, authors, PROMPTS[name], notes, options.sample), flush=True)
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
    print(f"\nPeak memory, with a copy of the model for each way: {peak / 2**30:.2f} GiB")
    if options.device == "cuda":
        peak = torch.cuda.max_memory_allocated() - second_copy
        print(f"Peak on the {torch.cuda.get_device_name()}, with one copy: {peak / 2**30:.2f} GiB")


if __name__ == "__main__":
    main()
