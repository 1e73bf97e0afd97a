from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.backends.weights import read_weights
from tempre.pipeline import paths
from tempre.pipeline.job_frame import running
from tempre.supervised.checkpoint_reader import CheckpointReader
from tempre.supervised.chosen_settings import for_few_notes
from tempre.supervised.folds import mark_held_out
from tempre.supervised.hardware import use_threads
from tempre.supervised.task_training import training_on
from tempre.util.files import read_json

snakemake: Snakemake

with running(snakemake, "train") as job:
    use_threads(snakemake.threads)
    names, files = snakemake.wildcards, snakemake.input
    weights = read_weights(files.weights)
    system, chosen = job.trained, read_json(files.chosen)["chosen"]
    about = read_json(files.about_notes) if job.experiment.has_own_notes else {}
    if drawn := job.experiment.notes:
        system, chosen = for_few_notes(system, chosen, drawn, about["available"])
    reader = CheckpointReader(system, weights.path(), job.dataset.language)
    examples = Path(files.examples[job.trained.chunk_size.index(chosen["chunk_size"])])
    store = Path(paths.MODEL_STORE), names.system, weights.revision
    training = training_on(reader, examples, job.training_notes, *store)
    folder, fold = Path(snakemake.output[0]), job.experiment.fold
    training.train(chosen | ({"fold": fold} if fold else {}), int(names.seed), folder)
    if fold:
        mark_held_out(folder, about["held_out"])
