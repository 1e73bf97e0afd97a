from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.corpora.downloads.maccrobat import download
from tempre.pipeline.job_frame import running

snakemake: Snakemake

with running(snakemake):
    download(Path(snakemake.output[0]))
