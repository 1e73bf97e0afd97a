from snakemake.iocontainers import Snakemake

from tempre.corpora import jsonl
from tempre.pairs.asked import read_asked
from tempre.pairs.table import asked_table, gold_table
from tempre.tables import write_table
from tempre.workflow.job import job

snakemake: Snakemake

with job(snakemake):
    documents = jsonl.load(snakemake.input.documents)
    write_table(gold_table(documents, snakemake.params.orientation), snakemake.output.gold)
    write_table(asked_table(read_asked(snakemake.input.asked, documents)), snakemake.output.asked)
