from snakemake.iocontainers import Snakemake

from tempre.pipeline.job_frame import running
from tempre.supervised.chosen_settings import choose
from tempre.util.files import read_json, write_json

snakemake: Snakemake

with running(snakemake, "choose_settings") as job:
    rows = [row for path in snakemake.input.trials for row in read_json(path)]
    chosen = choose(job.trained, rows)
    write_json({**snakemake.wildcards, "chosen": chosen, "trials": rows}, snakemake.output[0])
