from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.corpora import jsonl
from tempre.pipeline import handover
from tempre.pipeline.job_frame import job
from tempre.supervised.training_splits import read_splits

snakemake: Snakemake

with job(snakemake) as settings:
    dataset = settings.datasets[snakemake.wildcards.dataset]
    path = dataset.locate(snakemake.params.source["path"])
    contains = settings.finds_contains_in(snakemake.wildcards.dataset)
    splits = read_splits(dataset, path, handover.base(), contains)
    for name, documents in splits._asdict().items():
        jsonl.write(documents, Path(snakemake.output[name]))
