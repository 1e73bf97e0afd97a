from snakemake.iocontainers import Snakemake

from tempre.pipeline import paths
from tempre.pipeline.job_frame import running
from tempre.supervised.chosen_settings import choose
from tempre.util.files import read_json, write_json

snakemake: Snakemake

with running(snakemake, "choose_settings") as job:
    system, rows = job.experiment, []
    for training in system.trainings:
        for trial in system.trials:
            scores = read_json(paths.fill(paths.TRIAL, **training.keys, trial=trial))
            rows += [row | {"fold": training.fold} for row in scores]
    # Where the models are trained under other names, this file only serves the report.
    chosen = {"chosen": choose(job.trained, rows)} if system.trainings == [system] else {}
    write_json({**job.keys, **chosen, "trials": rows}, snakemake.output[0])
