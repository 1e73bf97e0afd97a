from pathlib import Path

import torch
from snakemake.iocontainers import Snakemake

from tempre.backends.weights import read_weights
from tempre.corpora import jsonl
from tempre.pipeline import paths
from tempre.pipeline.job_frame import job
from tempre.supervised.checkpoint_reader import Reader
from tempre.supervised.model_store import ModelStore
from tempre.supervised.task_training import open_training
from tempre.util.files import write_json

snakemake: Snakemake

with job(snakemake) as settings:
    names, files = snakemake.wildcards, snakemake.input
    weights = read_weights(files.weights)
    reader = Reader.of(settings, names.dataset, names.system, weights)
    parts = [paths.TRAIN_NOTES, paths.DEV_NOTES, paths.UNLABELLED_NOTES][
        : 3 if reader.system.self_training else 2
    ]
    notes = {Path(part).stem: jsonl.load(paths.fill(part, **names)) for part in parts}
    root = Path(paths.MODEL_STORE)
    store = ModelStore(root, names.system, reader.system, weights.revision, reader.language, notes)
    torch.set_num_threads(snakemake.threads)
    training = open_training(reader, Path(files.examples), store)
    trial, dev = reader.system.trials[names.trial], jsonl.load(files.dev)
    output = Path(snakemake.output[0])
    write_json(training.tune(trial, dev, output.with_suffix(".checkpoints")), output)
