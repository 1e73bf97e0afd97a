from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.pipeline.job_frame import job
from tempre.pipeline.result_files import Result
from tempre.pipeline.scoring_job import score_results

snakemake: Snakemake

with job(snakemake):
    params = snakemake.params
    results = [Result(*each) for each in params.results]
    score_results(results, Path(params.known), params.code, snakemake.threads)
