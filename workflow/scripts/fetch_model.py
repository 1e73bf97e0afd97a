from dataclasses import asdict
from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.backends.weights import fetch
from tempre.files import write_json
from tempre.workflow import handover
from tempre.workflow.job import job

snakemake: Snakemake

with job(snakemake) as settings:
    model, folder = settings.models[snakemake.wildcards.model], snakemake.params.source["folder"]
    weights = fetch(model, folder and Path(folder), handover.base())
    write_json(asdict(weights), snakemake.output[0])
