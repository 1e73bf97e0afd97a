from snakemake.iocontainers import Snakemake

from tempre.evaluation import evaluate
from tempre.files import write_json
from tempre.tables import read_table
from tempre.workflow.job import job

snakemake: Snakemake

with job(snakemake):
    gold, predictions = read_table(snakemake.input.gold), read_table(snakemake.input.predictions)
    names = {**snakemake.wildcards, "pairs": "gold"}
    write_json(names | evaluate(gold, predictions), snakemake.output[0])
