import logging
from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.pipeline import paths
from tempre.pipeline.job_frame import running
from tempre.report.from_results import describe_left_out, write_report

snakemake: Snakemake

with running(snakemake) as job:
    restricted = [name for name, dataset in job.config.datasets.items() if not dataset.is_public]
    if snakemake.params.is_redundant:
        logging.getLogger("tempre").info("The rule 'report' writes the report in this run")
    elif left_out := write_report(Path(paths.RESULTS), snakemake.threads, restricted):
        logging.getLogger("tempre").warning(describe_left_out(left_out))
