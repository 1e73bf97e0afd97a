from snakemake.iocontainers import Snakemake

from tempre.core.documents import scheme_of_corpus
from tempre.core.tables import write_table
from tempre.corpora import jsonl
from tempre.pairs.asked import read_asked
from tempre.pairs.gold import has_vague
from tempre.pairs.tables import asked_table, gold_table
from tempre.pipeline.job_frame import running

snakemake: Snakemake

with running(snakemake, "gold_pairs") as job:
    documents = jsonl.load(snakemake.input.documents)
    write_table(gold_table(documents, job.dataset.orientation), snakemake.output.gold)
    asked = asked_table(read_asked(snakemake.input.asked, documents), scheme_of_corpus(documents))
    asked["has_vague"] = has_vague(documents, job.dataset.format)
    write_table(asked, snakemake.output.asked)
