from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.corpora.downloads.e3c import download
from tempre.pipeline.job_frame import running

snakemake: Snakemake

with running(snakemake):
    download(snakemake.wildcards.language, Path(snakemake.output[0]))
