from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.corpora import jsonl
from tempre.pipeline import handover
from tempre.pipeline.job_frame import job
from tempre.supervised.training_splits import read_unlabelled

snakemake: Snakemake

with job(snakemake) as settings:
    dataset = settings.datasets[snakemake.wildcards.dataset]
    path = dataset.locate(snakemake.params.source["path"])
    jsonl.write(read_unlabelled(dataset, path, handover.base()), Path(snakemake.output[0]))
