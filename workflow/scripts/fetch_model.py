from dataclasses import asdict
from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.backends.weights import fetch
from tempre.pipeline import handover
from tempre.pipeline.job_frame import job
from tempre.util.files import write_json

snakemake: Snakemake

with job(snakemake) as settings:
    model, folder = settings.models[snakemake.wildcards.model], snakemake.params.source["folder"]
    weights = fetch(model, folder and Path(folder), handover.base())
    write_json(asdict(weights), snakemake.output[0])
