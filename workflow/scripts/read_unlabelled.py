from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.corpora import jsonl
from tempre.supervised.splits import read_unlabelled
from tempre.workflow import handover
from tempre.workflow.job import job

snakemake: Snakemake

with job(snakemake) as settings:
    dataset = settings.datasets[snakemake.wildcards.dataset]
    path = dataset.locate(snakemake.params.source["path"])
    jsonl.write(read_unlabelled(dataset, path, handover.base()), Path(snakemake.output[0]))
