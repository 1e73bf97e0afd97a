from snakemake.iocontainers import Snakemake

from tempre.corpora import jsonl
from tempre.evaluation.extraction import score_floor
from tempre.files import write_json
from tempre.workflow.job import job

snakemake: Snakemake

with job(snakemake) as settings:
    name = snakemake.wildcards.dataset
    seeds = score_floor(jsonl.load(snakemake.input[0]), settings.datasets[name].language)
    write_json({"dataset": name, "seeds": seeds}, snakemake.output[0])
