from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.backends.weights import read_weights
from tempre.corpora import jsonl
from tempre.pipeline.job_frame import running
from tempre.supervised.checkpoint_reader import CheckpointReader
from tempre.supervised.containment.chunk_examples import write_examples

snakemake: Snakemake

with running(snakemake, "examples") as job:
    names, files = snakemake.wildcards, snakemake.input
    weights = read_weights(files.weights)
    reader = CheckpointReader(job.trained, weights.path(), job.dataset.language)
    notes = {part: jsonl.load(path) for part, path in job.training_notes.items()}
    write_examples(reader, notes, int(names.size), Path(snakemake.output[0]))
