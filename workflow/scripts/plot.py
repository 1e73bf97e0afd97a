from snakemake.iocontainers import Snakemake

from tempre.pipeline.job_frame import job
from tempre.pipeline.report_params import FIGURES
from tempre.report.gallery import Sources, draw_all

snakemake: Snakemake

with job(snakemake):
    files = snakemake.input
    sources = Sources(tuple(files.tables), tuple(snakemake.params.quotable))
    draw_all(snakemake.params.figures, sources, FIGURES, snakemake.threads)
