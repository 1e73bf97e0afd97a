from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.backends.weights import read_weights
from tempre.corpora import jsonl
from tempre.pairs.asked_pairs import read_asked
from tempre.pipeline import paths
from tempre.pipeline.job_frame import running
from tempre.zeroshot.prompt_inputs import read_prompt_inputs
from tempre.zeroshot.prompting_job import Asking
from tempre.zeroshot.replies import write_replies
from tempre.zeroshot.shards import split

snakemake: Snakemake

with running(snakemake, "prompt") as job:
    names, replies = snakemake.wildcards, Path(snakemake.output[0])
    documents, prompt = jsonl.load(snakemake.input.documents), job.prompt
    asked = read_asked(snakemake.input.asked, documents)
    prompt_inputs = read_prompt_inputs(snakemake.input.prompt_inputs)
    shards = split(documents, asked, prompt, int(names.shards), prompt_inputs)
    asking = Asking(
        shards[int(names.shard) - 1],
        names.model,
        job.model,
        read_weights(snakemake.input.weights),
        prompt,
        Path(paths.JOURNAL),
        snakemake.threads,
        replies.with_suffix(".server.txt"),
        job.base,
        prompt_inputs,
    )
    write_replies(asking.transcripts(), replies)
