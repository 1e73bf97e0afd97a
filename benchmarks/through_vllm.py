"""Time scored prompts through vLLM with tempre's default command, now and at an earlier commit.

    python benchmarks/through_vllm.py /data/MACCROBAT --against 969d4ca

The `vllm` on the PATH serves SmolLM2-135M-Instruct in bfloat16, and answers 56 gold pairs of each
of MACCROBAT's first two dev notes. The time is that which the job records for its replies, so it
leaves out the server's start. The tokens are those that the server did not take from its cache.
"""

import argparse
import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from earlier import REPOSITORY, checkout, output_of

from tempre.backends.weights import fetch
from tempre.config import Dataset, Model, Prompt
from tempre.corpora import read_corpus
from tempre.pairs.gold import gold_pairs
from tempre.zeroshot.prompting_job import PromptingJob

STRATEGIES = ("batchqa", "cot", "compact")
NOTES, PAIRS = 2, 56


def measure(maccrobat: Path, id: str, strategy: str) -> dict[str, float]:
    notes = read_corpus(Dataset(format="maccrobat", split="dev"), maccrobat).documents[:NOTES]
    shard = [(note, gold_pairs(note)[:PAIRS]) for note in notes]
    settings = {"backend": "vllm", "id": id, "dtype": "bfloat16", "tuning": "--enforce-eager"}
    model = Model.model_validate(settings | {"gpus": int(bool(shutil.which("nvidia-smi")))})
    prompt = Prompt.model_validate({"strategy": strategy, "answers": "score"})
    with TemporaryDirectory() as name:
        job = PromptingJob(
            shard, "m", model, fetch(model), prompt, Path(name), 2, Path(name, "out")
        )
        transcripts = job.transcripts()
    replies = {turn.reply.id: turn.reply for each in transcripts for turn in each.exchanges}
    # The last token of a reply is never read.
    tokens = sum(r.prompt_tokens - r.cached_tokens + r.reply_tokens - 1 for r in replies.values())
    seconds = sum(reply.seconds for reply in replies.values())
    return {"seconds": seconds, "tokens": tokens / len(transcripts)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("maccrobat", type=Path)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--against", default="HEAD", help="the commit to compare with")
    parser.add_argument("--only", choices=STRATEGIES, help="measure one job, and print JSON")
    options = parser.parse_args()
    if options.only:
        print(json.dumps(measure(options.maccrobat, options.model, options.only)))
        return
    print("| strategy | seconds | before | ratio | tokens/pair | before |\n" + "|---" * 6 + "|")
    with checkout(options.against) as earlier:
        for strategy in STRATEGIES:
            job = __file__, options.maccrobat, "--model", options.model, "--only", strategy
            now, before = (json.loads(output_of(root, *job)) for root in (REPOSITORY, earlier))
            print(
                f"| {strategy} | {now['seconds']:.1f} | {before['seconds']:.1f} "
                f"| {before['seconds'] / now['seconds']:.1f}× "
                f"| {now['tokens']:.0f} | {before['tokens']:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
