from snakemake.iocontainers import Snakemake

from tempre.pipeline import paths
from tempre.pipeline.job_frame import running
from tempre.pipeline.shard_prompting import make_replies

snakemake: Snakemake

with running(snakemake, "prompt") as job:
    was_due = snakemake.input.record == job.path(paths.SHARD_DONE)
    make_replies(job, snakemake.input.prompt_inputs, was_due, snakemake.threads)
