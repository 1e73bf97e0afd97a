from snakemake.iocontainers import Snakemake

from tempre.evaluation.floors import fall_back
from tempre.tables import read_table, write_table
from tempre.workflow.job import job

snakemake: Snakemake

with job(snakemake):
    gold, predictions = read_table(snakemake.input.gold), read_table(snakemake.input.predictions)
    write_table(fall_back(gold, predictions), snakemake.output[0])
