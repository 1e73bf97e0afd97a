from snakemake.iocontainers import Snakemake

from tempre.config import GOLD
from tempre.evaluation.gold import gold_consistency
from tempre.files import write_json
from tempre.tables import read_table
from tempre.workflow.job import job

snakemake: Snakemake

with job(snakemake):
    figures = gold_consistency(read_table(snakemake.input[0]), snakemake.params.time_limit)
    names = {**snakemake.wildcards, "pairs": "gold", "system": GOLD, "variant": "raw"}
    write_json(names | {"consistency": figures}, snakemake.output[0])
