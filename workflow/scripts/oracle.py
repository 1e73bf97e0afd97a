from snakemake.iocontainers import Snakemake

from tempre.backends.weights import read_weights
from tempre.corpora import jsonl
from tempre.files import write_json
from tempre.supervised.examples import Reader
from tempre.supervised.oracle import oracles
from tempre.workflow.job import job

snakemake: Snakemake

with job(snakemake) as settings:
    names, files = snakemake.wildcards, snakemake.input
    weights = read_weights(files.weights)
    reader = Reader.of(settings, names.dataset, names.system, weights)
    rows = oracles(reader, jsonl.load(files.documents), snakemake.params.sizes)
    write_json([{**names, **row} for row in rows], snakemake.output[0])
