from snakemake.iocontainers import Snakemake

from tempre.evaluation import evaluate_enforced
from tempre.files import write_json
from tempre.tables import read_table
from tempre.workflow.job import job

snakemake: Snakemake

with job(snakemake):
    tables = {name: read_table(path) for name, path in snakemake.input.items()}
    names = {**snakemake.wildcards, "pairs": "gold"}
    write_json(names | evaluate_enforced(**tables), snakemake.output[0])
