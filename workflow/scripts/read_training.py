from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.corpora import jsonl
from tempre.migrations import stable_ids
from tempre.pipeline import paths
from tempre.pipeline.job_frame import running
from tempre.supervised.training_splits import read_splits

snakemake: Snakemake

with running(snakemake, "read_training") as job:
    ids_of = stable_ids(Path(paths.JOURNAL))
    contains = job.config.finds_contains_in(snakemake.wildcards.dataset)
    splits = read_splits(job.dataset, job.corpus, job.base, contains, ids_of)
    for name, documents in splits._asdict().items():
        jsonl.write(documents, Path(snakemake.output[name]))
