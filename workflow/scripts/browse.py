from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.browser.pages import write_page
from tempre.workflow.job import job

snakemake: Snakemake

with job(snakemake):
    systems = [Path(folder).name for folder in snakemake.input]
    write_page(snakemake.wildcards.dataset, systems, Path(snakemake.output[0]))
