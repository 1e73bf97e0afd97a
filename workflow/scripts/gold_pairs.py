from snakemake.iocontainers import Snakemake

from tempre.corpora import jsonl
from tempre.pairs.table import gold_table
from tempre.tables import write_table
from tempre.workflow.job import job

snakemake: Snakemake

with job(snakemake):
    table = gold_table(jsonl.load(snakemake.input.documents), snakemake.params.orientation)
    write_table(table, snakemake.output[0])
