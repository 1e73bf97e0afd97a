from pathlib import Path

import torch
from snakemake.iocontainers import Snakemake

from tempre.backends.weights import read_weights
from tempre.corpora import jsonl
from tempre.pipeline.job_frame import job
from tempre.supervised.checkpoint_reader import Reader
from tempre.supervised.task_training import open_training
from tempre.util.files import write_json

snakemake: Snakemake

with job(snakemake) as settings:
    names, files = snakemake.wildcards, snakemake.input
    weights = read_weights(files.weights)
    reader = Reader.of(settings, names.dataset, names.system, weights)
    torch.set_num_threads(snakemake.threads)
    training = open_training(reader, Path(files.examples), [weights.revision, *snakemake.params])
    trial, dev = reader.system.trials[names.trial], jsonl.load(files.dev)
    output = Path(snakemake.output[0])
    write_json(training.tune(trial, dev, output.with_suffix(".checkpoints")), output)
