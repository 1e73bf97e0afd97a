from snakemake.iocontainers import Snakemake

from tempre.config import absolute
from tempre.corpora import jsonl
from tempre.pipeline.job_frame import running
from tempre.supervised.trained_exports import import_trained
from tempre.util.files import write_json

snakemake: Snakemake

with running(snakemake, "import_trained") as job:
    path, notes = absolute(job.system.file or "", job.base), snakemake.input.documents
    facts = import_trained(path, jsonl.load(notes), job.keys, job.config.enforce)
    write_json(facts, snakemake.output[0])
