from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.report.paper import write_paper
from tempre.report.tables import read_csv
from tempre.workflow.job import job

snakemake: Snakemake

with job(snakemake):
    tables = {name: read_csv(path) for name, path in snakemake.input.items()}
    write_paper(tables, Path(snakemake.output[0]))
