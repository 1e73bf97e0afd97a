from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.pipeline.job_frame import job
from tempre.report.report_page import remove_other_figures, render
from tempre.report.report_tables import read_tables

snakemake: Snakemake

with job(snakemake):
    tables = read_tables(snakemake.input.tables)
    page, figures = Path(snakemake.output[0]), [Path(each) for each in snakemake.input.figures]
    page.write_text(render(tables, figures, snakemake.params.missing), encoding="utf-8")
    remove_other_figures(page.parent / "figures", figures)
