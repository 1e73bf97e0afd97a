from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.corpora.downloads.e3c_download import download
from tempre.pipeline.job_frame import job

snakemake: Snakemake

with job(snakemake):
    download(snakemake.wildcards.language, Path(snakemake.output[0]))
