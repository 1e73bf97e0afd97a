from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.pipeline.job_frame import running
from tempre.report.browser.pages import write_link_style, write_page
from tempre.util.files import read_json

snakemake: Snakemake

with running(snakemake, "browse"):
    systems = [Path(folder).name for folder in snakemake.input.systems]
    is_demo = read_json(snakemake.input.corpus)["is_demo"]
    write_page(snakemake.wildcards.dataset, systems, Path(snakemake.output.page), is_demo)
    write_link_style(snakemake.wildcards.dataset, Path(snakemake.output.link_style))
