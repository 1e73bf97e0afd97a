from snakemake.iocontainers import Snakemake

from tempre.files import read_json
from tempre.report.figures import plot_distance, save
from tempre.workflow.job import job

snakemake: Snakemake

with job(snakemake):
    figure = plot_distance(read_json(snakemake.input.system), read_json(snakemake.input.floor))
    save(figure, snakemake.output)
