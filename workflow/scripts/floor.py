from snakemake.iocontainers import Snakemake

from tempre.evaluation.floors import predict_floor
from tempre.tables import prediction_table, read_table, write_table
from tempre.workflow.job import job

snakemake: Snakemake

with job(snakemake):
    gold, asked = read_table(snakemake.input.gold), read_table(snakemake.input.asked)
    predictions = predict_floor(snakemake.wildcards.floor, gold, asked)
    write_table(prediction_table(predictions), snakemake.output[0])
