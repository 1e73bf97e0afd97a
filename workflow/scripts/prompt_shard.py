from snakemake.iocontainers import Snakemake

from tempre.pipeline.job_frame import running
from tempre.pipeline.shard_prompting import ask_due
from tempre.util.files import closed_to_others

snakemake: Snakemake

with running(snakemake) as job, closed_to_others():
    ask_due(job, snakemake.threads, snakemake.log[0])
