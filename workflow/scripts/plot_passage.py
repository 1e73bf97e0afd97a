from snakemake.iocontainers import Snakemake

from tempre.corpora import jsonl
from tempre.report.diagrams import draw_passage
from tempre.report.examples import choose_passage
from tempre.report.figures import save
from tempre.workflow.job import job

snakemake: Snakemake

with job(snakemake):
    documents = [document for path in snakemake.input for document in jsonl.load(path)]
    save(draw_passage(choose_passage(documents), snakemake.wildcards.dataset), snakemake.output)
