from snakemake.iocontainers import Snakemake

from tempre.evaluation.floors import predict_floor
from tempre.tables import read_table, write_table
from tempre.workflow.job import job

snakemake: Snakemake

with job(snakemake):
    predictions = predict_floor(snakemake.wildcards.floor, read_table(snakemake.input.gold))
    write_table(predictions, snakemake.output[0])
