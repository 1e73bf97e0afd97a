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
from tempre.util.files import read_json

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
    chosen = read_json(files.chosen)["chosen"]
    examples = Path(files.examples[reader.system.chunk_size.index(chosen["chunk_size"])])
    training = open_training(reader, examples, store)
    training.train(chosen, int(names.seed), Path(snakemake.output[0]))
