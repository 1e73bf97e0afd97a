from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.pipeline.job_frame import running
from tempre.report import stored_config

snakemake: Snakemake

with running(snakemake, "store_config") as job:
    stored_config.write(job.run, Path(snakemake.output[0]))
