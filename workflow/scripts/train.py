from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.backends.weights import read_weights
from tempre.pipeline import paths
from tempre.pipeline.job_frame import running
from tempre.supervised.checkpoint_reader import Reader
from tempre.supervised.hardware import use_threads
from tempre.supervised.task_training import training_on
from tempre.util.files import read_json

snakemake: Snakemake

with running(snakemake, "train") as job:
    use_threads(snakemake.threads)
    names, files = snakemake.wildcards, snakemake.input
    weights = read_weights(files.weights)
    reader = Reader.of(job.config, names.dataset, names.system, weights)
    chosen = read_json(files.chosen)["chosen"]
    examples = Path(files.examples[job.trained.chunk_size.index(chosen["chunk_size"])])
    store = Path(paths.MODEL_STORE), names.system, weights.revision
    training = training_on(reader, examples, job.training_notes, *store)
    training.train(chosen, int(names.seed), Path(snakemake.output[0]))
