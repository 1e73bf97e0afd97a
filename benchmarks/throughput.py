"""Requests a second against a server of fixed latency, as a share of concurrency ÷ latency.

    python benchmarks/throughput.py /data/E3C-Corpus

The whole job is timed, on E3C's training cases: prompts, the client, the journal and the ledger.
The job's own work is about 5 ms a request, which limits the rate where it shares one core with the
server.
"""

import argparse
import multiprocessing
import signal
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from pathlib import Path

import openai  # noqa: F401  # Loaded before the clock starts.
from fake_server import FakeServer

from tempre.backends.weights import fetch
from tempre.config import Dataset, Model, Prompt
from tempre.config.model import Price
from tempre.corpora import read_corpus
from tempre.pairs.choice import choose
from tempre.zeroshot.prompting_job import PromptingJob
from tempre.zeroshot.shards import split

PROMPTS = {
    "BatchQA, generated": Prompt(strategy="batchqa"),
    "CoT, generated": Prompt(strategy="cot"),
    "CoT, scored": Prompt(strategy="cot", answers="score"),
}


@contextmanager
def _server(latency: float) -> Iterator[str]:
    """In a process of its own, as a real one is."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(target=_serve, args=(latency, theirs), daemon=True)
    process.start()
    yield ours.recv()
    process.kill()


def _serve(latency: float, pipe: Connection) -> None:
    pipe.send(FakeServer(latency).url)
    signal.pause()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("e3c", type=Path, help="the E3C-Corpus folder")
    parser.add_argument("--concurrency", type=int, default=32)
    parser.add_argument("--latency", type=float, default=0.2, help="seconds")
    options = parser.parse_args()

    print("| prompt | notes | requests | a second | share of the limit |\n|---|---|---|---|---|")
    for title, prompt in PROMPTS.items():
        most = 12 if prompt.strategy == "cot" else None
        notes = read_corpus(Dataset(format="e3c", split="train", max_documents=most), options.e3c)
        (shard,) = split(
            notes.documents, choose(notes.documents, Dataset(format="e3c")).asked, prompt, 1
        )
        with _server(options.latency) as url, tempfile.TemporaryDirectory() as folder:
            model = Model(
                backend="openai",
                id="fake",
                base_url=url,
                concurrency=options.concurrency,
                price=Price(input=1, output=1),
                max_cost=1000,
            )
            began = time.perf_counter()
            PromptingJob(
                shard, "m", model, fetch(model), prompt, Path(folder), 1, Path()
            ).transcripts()
            seconds = time.perf_counter() - began
            requests = sum(f.read_bytes().count(b"\n") for f in Path(folder).glob("*/*/*.jsonl"))
        rate = requests / seconds
        share = rate / (options.concurrency / options.latency)
        print(f"| {title} | {len(shard)} | {requests:,} | {rate:.0f} | {share:.0%} |")


if __name__ == "__main__":
    main()
