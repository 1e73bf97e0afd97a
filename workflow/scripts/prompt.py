from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.backends.weights import Weights
from tempre.corpora import jsonl
from tempre.files import read_json
from tempre.workflow.job import job
from tempre.zeroshot.replies import write_replies
from tempre.zeroshot.shards import ask_shard, split

snakemake: Snakemake

with job(snakemake) as settings:
    names = snakemake.wildcards
    documents = jsonl.load(snakemake.input.documents)
    shards = split(documents, snakemake.params.orientation, int(names.shards))
    transcripts = ask_shard(
        shards[int(names.shard) - 1],
        settings.models[names.model],
        Weights(**read_json(snakemake.input.weights)),
        settings.prompts[names.prompt],
        Path(snakemake.params.journal),
        snakemake.threads,
    )
    write_replies(transcripts, snakemake.output[0])
