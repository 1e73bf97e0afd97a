from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.pipeline.job_frame import job
from tempre.report.browser.browser_pages import write_page

snakemake: Snakemake

with job(snakemake):
    systems = [Path(folder).name for folder in snakemake.input]
    dataset = snakemake.wildcards.dataset
    write_page(dataset, systems, Path(snakemake.output[0]), dataset in snakemake.params.demos)
