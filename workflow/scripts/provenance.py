from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.backends.weights import read_weights
from tempre.pipeline import paths
from tempre.pipeline.job_frame import running
from tempre.util.files import write_json
from tempre.zeroshot.provenance import account, describe
from tempre.zeroshot.replies import read_replies

snakemake: Snakemake

with running(snakemake, "provenance") as job:
    files = snakemake.input
    model, weights = job.model, read_weights(files.weights)
    row = describe(model, weights, job.prompt, Path(files.documents), files.prompt_inputs)
    row |= account(
        read_replies(files.replies), model, Path(paths.JOURNAL), job.prompt.traits.is_two_way
    )
    write_json(job.keys | row, snakemake.output[0])
