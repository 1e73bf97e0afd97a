from snakemake.iocontainers import Snakemake

from tempre.pipeline.due_prompts import list_due
from tempre.pipeline.job_frame import running
from tempre.util.files import closed_to_others

snakemake: Snakemake

with running(snakemake) as job, closed_to_others():
    list_due(job.run, snakemake.params.due)
