from snakemake.iocontainers import Snakemake

from tempre.config import GOLD
from tempre.core.tables import read_table
from tempre.evaluation.gold_consistency import gold_consistency
from tempre.pipeline.job_frame import running
from tempre.util.files import write_json

snakemake: Snakemake

with running(snakemake, "score_gold") as job:
    figures = gold_consistency(read_table(snakemake.input.gold), job.config.enforce.time_limit)
    names = {**snakemake.wildcards, "pairs": "gold", "system": GOLD, "variant": "raw"}
    write_json(names | {"consistency": figures}, snakemake.output[0])
