from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.pipeline import paths
from tempre.pipeline.job_frame import job
from tempre.report.page.page_files import ReportFiles
from tempre.report.page.report_page import render
from tempre.report.tables.report_tables import read_tables

snakemake: Snakemake

with job(snakemake) as settings:
    files = ReportFiles(
        page=Path(snakemake.output[0]),
        tables=map(Path, snakemake.input.tables),
        paper_folder=Path(snakemake.input.paper),
        figure_folder=Path(paths.FIGURES),
        figures=map(Path, snakemake.input.figures),
        browser_page=paths.BROWSER_PAGE,
    )
    tables = read_tables(snakemake.input.tables)
    page = render(tables, settings.prompts, files, snakemake.params.missing)
    files.page.write_text(page, encoding="utf-8")
    files.remove_other_figures()
