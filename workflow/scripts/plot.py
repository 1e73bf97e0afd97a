from snakemake.iocontainers import Snakemake

from tempre.pipeline.figure_job import Sources, draw_all
from tempre.pipeline.job_frame import job

snakemake: Snakemake

with job(snakemake):
    files = snakemake.input
    sources = Sources(tuple(files.tables), tuple(snakemake.params.quotable))
    draw_all(snakemake.params.figures, sources, snakemake.threads)
