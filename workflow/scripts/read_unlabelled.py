from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.corpora import jsonl
from tempre.pipeline.job_frame import running
from tempre.supervised.training_splits import read_unlabelled

snakemake: Snakemake

with running(snakemake, "read_unlabelled") as job:
    jsonl.write(read_unlabelled(job.dataset, job.corpus, job.base), Path(snakemake.output[0]))
