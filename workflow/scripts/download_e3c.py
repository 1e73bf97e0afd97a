from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.corpora.e3c_download import download
from tempre.workflow.job import job

snakemake: Snakemake

with job(snakemake):
    download(snakemake.wildcards.language, Path(snakemake.output[0]))
