from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.corpora import jsonl
from tempre.migrations import stable_ids
from tempre.pipeline import handover, paths
from tempre.pipeline.job_frame import job
from tempre.supervised.training_splits import read_splits

snakemake: Snakemake

with job(snakemake) as settings:
    ids_of = stable_ids(Path(paths.JOURNAL))
    dataset = settings.datasets[snakemake.wildcards.dataset]
    path = dataset.locate(snakemake.params.source["path"])
    contains = settings.finds_contains_in(snakemake.wildcards.dataset)
    splits = read_splits(dataset, path, handover.base(), contains, ids_of)
    for name, documents in splits._asdict().items():
        jsonl.write(documents, Path(snakemake.output[name]))
