from pathlib import Path

import torch
from snakemake.iocontainers import Snakemake

from tempre.backends.weights import Weights
from tempre.corpora import jsonl
from tempre.evaluation.extraction import LinkScorer
from tempre.files import read_json, write_json
from tempre.supervised.examples import Reader
from tempre.supervised.training import Training
from tempre.workflow.job import job

snakemake: Snakemake

with job(snakemake) as settings:
    names, files = snakemake.wildcards, snakemake.input
    weights = Weights(**read_json(files.weights))
    reader = Reader(
        settings.supervised[names.system], weights.path(), settings.datasets[names.dataset].language
    )
    torch.set_num_threads(snakemake.threads)
    training = Training(reader, Path(files.examples), [weights.revision, *snakemake.params])
    trial, scorer = reader.system.trials[names.trial], LinkScorer(jsonl.load(files.dev))
    output = Path(snakemake.output[0])
    write_json(training.tune(trial, scorer, output.with_suffix(".checkpoints")), output)
