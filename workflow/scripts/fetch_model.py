from dataclasses import asdict
from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.backends.weights import fetch, local_folder
from tempre.pipeline.job_frame import running
from tempre.util.files import write_json

snakemake: Snakemake

with running(snakemake, "fetch_model") as job:
    model, record = job.model, Path(snakemake.output[0])
    write_json(asdict(fetch(model, local_folder(model, job.base), job.base, record)), record)
