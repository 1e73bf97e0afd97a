from snakemake.iocontainers import Snakemake

from tempre.corpora import jsonl
from tempre.report.diagrams import draw_repairs
from tempre.report.examples import choose_repairs
from tempre.report.figures import save
from tempre.tables import read_table
from tempre.workflow.job import job

snakemake: Snakemake

with job(snakemake):
    gold, before, after = (read_table(snakemake.input[n]) for n in ("gold", "before", "after"))
    documents = [document for path in snakemake.input.documents for document in jsonl.load(path)]
    repairs = choose_repairs(gold, before, after, documents)
    save(draw_repairs(repairs, snakemake.wildcards.system), snakemake.output)
