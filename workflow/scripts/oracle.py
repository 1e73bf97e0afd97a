from snakemake.iocontainers import Snakemake

from tempre.backends.weights import Weights
from tempre.corpora import jsonl
from tempre.files import read_json, write_json
from tempre.supervised.examples import Reader
from tempre.supervised.oracle import oracles
from tempre.workflow.job import job

snakemake: Snakemake

with job(snakemake) as settings:
    names, files = snakemake.wildcards, snakemake.input
    weights = Weights(**read_json(files.weights))
    reader = Reader(
        settings.supervised[names.system], weights.path(), settings.datasets[names.dataset].language
    )
    rows = oracles(reader, jsonl.load(files.documents), snakemake.params.sizes)
    write_json([{**names, **row} for row in rows], snakemake.output[0])
