from snakemake.iocontainers import Snakemake

from tempre.backends.weights import read_weights
from tempre.corpora import jsonl
from tempre.pipeline.job_frame import running
from tempre.supervised.checkpoint_reader import CheckpointReader
from tempre.supervised.containment.oracle import oracles, reported_sizes
from tempre.util.files import write_json

snakemake: Snakemake

with running(snakemake, "oracle") as job:
    names, files = snakemake.wildcards, snakemake.input
    weights = read_weights(files.weights)
    reader = CheckpointReader(job.trained, weights.path(), job.dataset.language)
    rows = oracles(reader, jsonl.load(files.documents), reported_sizes(job.trained))
    write_json([{**names, **row} for row in rows], snakemake.output[0])
