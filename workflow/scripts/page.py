from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.report.page import remove_other_figures, render
from tempre.report.tables import read_csv
from tempre.workflow.job import job

snakemake: Snakemake

with job(snakemake):
    tables = {name: read_csv(path) for name, path in snakemake.input.items() if name != "figures"}
    page, figures = Path(snakemake.output[0]), [Path(each) for each in snakemake.input.figures]
    page.write_text(render(tables, figures, snakemake.params.missing), encoding="utf-8")
    remove_other_figures(page.parent / "figures", figures)
