from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.core.variants import Result
from tempre.evaluation.result_scoring import score_results
from tempre.pipeline.job_frame import job

snakemake: Snakemake

with job(snakemake):
    params = snakemake.params
    results = [Result(*each) for each in params.results]
    score_results(results, Path(params.known), params.code, snakemake.threads)
