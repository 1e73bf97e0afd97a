from snakemake.iocontainers import Snakemake

from tempre.backends.weights import read_weights
from tempre.pipeline.job_frame import running
from tempre.supervised.hardware import use_threads
from tempre.supervised.training_check import check_training
from tempre.util.files import write_json

snakemake: Snakemake

with running(snakemake) as job:
    use_threads(snakemake.threads)
    weights = read_weights(snakemake.input.weights)
    result = check_training(job.experiment, weights, job.training_notes)
    write_json(result.model_dump(mode="json"), snakemake.output[0])
