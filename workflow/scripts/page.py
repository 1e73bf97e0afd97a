from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.report.page import render
from tempre.report.tables import read_csv
from tempre.workflow.job import job

snakemake: Snakemake

with job(snakemake):
    tables = {name: read_csv(path) for name, path in snakemake.input.items() if name != "figures"}
    page = render(tables, [Path(figure) for figure in snakemake.input.figures])
    Path(snakemake.output[0]).write_text(page, encoding="utf-8")
