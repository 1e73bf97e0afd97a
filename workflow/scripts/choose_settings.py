from snakemake.iocontainers import Snakemake

from tempre.pipeline.job_frame import job
from tempre.supervised.chosen_settings import choose
from tempre.util.files import read_json, write_json

snakemake: Snakemake

with job(snakemake) as settings:
    rows = [row for path in snakemake.input for row in read_json(path)]
    chosen = choose(settings.supervised[snakemake.wildcards.system], rows)
    write_json({**snakemake.wildcards, "chosen": chosen, "trials": rows}, snakemake.output[0])
