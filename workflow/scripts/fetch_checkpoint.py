from dataclasses import asdict
from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.backends.weights import fetch
from tempre.pipeline.job_frame import job
from tempre.util.files import write_json

snakemake: Snakemake

with job(snakemake) as settings:
    folder = snakemake.params.source["folder"]
    weights = fetch(
        settings.supervised[snakemake.wildcards.system].checkpoint, folder and Path(folder)
    )
    write_json(asdict(weights), snakemake.output[0])
