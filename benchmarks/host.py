"""Time all that a prompting job does around the model, which is what bounds a fast GPU.

    python benchmarks/host.py /data/MACCROBAT --against 969d4ca

The model has SmolLM2's tokenizer and chat template, but one layer that is 8 wide, with random
weights. So it costs little more than its logits. A job with default settings and an empty journal
answers the gold pairs of MACCROBAT's first dev notes on one core, and writes its replies. The time
is that of the whole job, less that of a job with one pair, which is the time of loading. Each
commit runs in a process of its own, and the two take turns. The table has the best of two runs. It
also gives the rates without the time of the forward passes, which is what a GPU would take over.
"""

import argparse
import time
from functools import wraps
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
import transformers
from earlier import REPOSITORY, checkout, output_of

from tempre.backends.weights import fetch
from tempre.config import Dataset, Model, Prompt
from tempre.corpora import read_corpus
from tempre.pairs.gold import gold_pairs
from tempre.zeroshot.prompting_job import PromptingJob
from tempre.zeroshot.replies import write_replies
from tempre.zeroshot.shards import Shard

TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"
NOTES = {"compact": 40, "batchqa": 16, "cot": 8}
"""How many notes each strategy gets, so that each takes a similar time."""
RUNS = 2
HEADER = "| strategy | pairs/s | before | ratio | without the passes | before | ratio |"


def save_model(folder: Path) -> None:
    sizes = {"hidden_size": 8, "intermediate_size": 8, "head_dim": 8, "num_hidden_layers": 1}
    heads = {"num_attention_heads": 1, "num_key_value_heads": 1}
    config = transformers.AutoConfig.from_pretrained(TOKENIZER, **sizes, **heads)
    torch.manual_seed(0)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(TOKENIZER).save_pretrained(folder)


def time_job(weights: Path, strategy: str, shard: Shard) -> float:
    model = Model(id=str(weights), dtype="float32", gpus=0, stop_early=False)
    prompt = Prompt.model_validate({"strategy": strategy, "answers": "score"})
    with TemporaryDirectory() as name:
        folder, began = Path(name), time.perf_counter()
        job = PromptingJob(
            shard, "m", model, fetch(model, weights), prompt, folder, 1, folder / "out"
        )
        write_replies(job.transcripts(), folder / "replies.jsonl")
        return time.perf_counter() - began


def pairs_per_second(maccrobat: Path, weights: Path, strategy: str) -> tuple[float, float]:
    """Return the rate of the whole job, and the rate if its forward passes took no time."""
    notes = read_corpus(Dataset(format="maccrobat", split="dev"), maccrobat).documents
    *work, other = [(note, gold_pairs(note)) for note in notes[: NOTES[strategy] + 1]]
    loading = min(time_job(weights, strategy, [(other[0], other[1][:1])]) for _ in range(3))
    forward, passes = transformers.LlamaForCausalLM.forward, []

    @wraps(forward)
    def timed(*arguments: Any, **named: Any) -> Any:
        began = time.perf_counter()
        output = forward(*arguments, **named)
        passes.append(time.perf_counter() - began)
        return output

    with patch.object(transformers.LlamaForCausalLM, "forward", timed):
        seconds = time_job(weights, strategy, work) - loading
    pairs = sum(len(each) for _, each in work)
    return pairs / seconds, pairs / (seconds - sum(passes))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("maccrobat", type=Path)
    parser.add_argument("--against", default="HEAD", help="the commit to compare with")
    parser.add_argument("--only", nargs=2, metavar=("WEIGHTS", "STRATEGY"), help="time one job")
    options = parser.parse_args()
    transformers.logging.disable_progress_bar()
    if options.only:
        print(*pairs_per_second(options.maccrobat, Path(options.only[0]), options.only[1]))
        return
    print(HEADER + "\n" + "|---" * 7 + "|")
    with TemporaryDirectory() as weights, checkout(options.against) as earlier:
        save_model(Path(weights))
        for strategy in NOTES:
            job = __file__, options.maccrobat, "--only", weights, strategy
            roots = REPOSITORY, earlier
            runs = [[output_of(root, *job).split() for root in roots] for _ in range(RUNS)]
            best = np.array(runs, dtype=float).max(axis=0)
            cells = [f"{now:,.0f} | {before:,.0f} | {now / before:.1f}×" for now, before in best.T]
            print("|", " | ".join([strategy, *cells]), "|", flush=True)


if __name__ == "__main__":
    main()
