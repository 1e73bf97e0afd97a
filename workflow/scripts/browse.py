from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.pipeline.job_frame import job
from tempre.report.browser.browser_pages import write_page

snakemake: Snakemake

with job(snakemake):
    systems = [Path(folder).name for folder in snakemake.input]
    write_page(snakemake.wildcards.dataset, systems, Path(snakemake.output[0]))
