from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.errors import TempreError
from tempre.pipeline import paths
from tempre.pipeline.job_frame import running
from tempre.report.from_results import describe_left_out, write_report

snakemake: Snakemake

with running(snakemake, "report"):
    if left_out := write_report(Path(paths.RESULTS), snakemake.threads):
        raise TempreError(describe_left_out(left_out))
