from snakemake.iocontainers import Snakemake

from tempre.evaluation.floors import fall_back
from tempre.tables import read_table, write_table
from tempre.workflow.job import job

snakemake: Snakemake

with job(snakemake):
    asked, predictions = read_table(snakemake.input.asked), read_table(snakemake.input.predictions)
    write_table(fall_back(asked, predictions), snakemake.output[0])
