from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.backends.weights import read_weights
from tempre.corpora import jsonl
from tempre.pipeline import paths
from tempre.pipeline.job_frame import running
from tempre.supervised.checkpoint_reader import CheckpointReader
from tempre.supervised.hardware import use_threads
from tempre.supervised.task_training import training_on
from tempre.util.files import write_json

snakemake: Snakemake

with running(snakemake, "tune") as job:
    use_threads(snakemake.threads)
    names, files = snakemake.wildcards, snakemake.input
    weights = read_weights(files.weights)
    reader = CheckpointReader(job.trained, weights.path(), job.dataset.language)
    store = Path(paths.MODEL_STORE), names.system, weights.revision
    training = training_on(reader, Path(files.examples[0]), job.training_notes, *store)
    trial, output = job.trained.trials[names.trial], Path(snakemake.output[0])
    rows = training.tune(trial, jsonl.load(files.dev), output.with_suffix(".checkpoints"))
    write_json(rows, output)
