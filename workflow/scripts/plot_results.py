from snakemake.iocontainers import Snakemake

from tempre.report.figures import save_as
from tempre.report.gallery import draw
from tempre.report.tables import read_csv
from tempre.workflow.job import job
from tempre.workflow.reporting import FIGURES

snakemake: Snakemake

with job(snakemake):
    tables = {name: read_csv(path) for name, path in snakemake.input.items()}
    for name in snakemake.params.figures:
        save_as(draw(name, tables), f"{FIGURES}/{name}")
