from pathlib import Path

import torch
from snakemake.iocontainers import Snakemake

from tempre.backends.weights import read_weights
from tempre.corpora import jsonl
from tempre.evaluation.extraction import LinkScorer
from tempre.files import write_json
from tempre.supervised.examples import Reader
from tempre.supervised.training import Training
from tempre.workflow.job import job

snakemake: Snakemake

with job(snakemake) as settings:
    names, files = snakemake.wildcards, snakemake.input
    weights = read_weights(files.weights)
    reader = Reader.of(settings, names.dataset, names.system, weights)
    torch.set_num_threads(snakemake.threads)
    training = Training(reader, Path(files.examples), [weights.revision, *snakemake.params])
    trial, scorer = reader.system.trials[names.trial], LinkScorer(jsonl.load(files.dev))
    output = Path(snakemake.output[0])
    write_json(training.tune(trial, scorer, output.with_suffix(".checkpoints")), output)
