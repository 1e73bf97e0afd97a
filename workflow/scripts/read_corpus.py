from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.corpora import jsonl, read_corpus
from tempre.files import write_json
from tempre.pairs.summary import summarise
from tempre.workflow import handover
from tempre.workflow.job import job

snakemake: Snakemake

with job(snakemake) as settings:
    dataset = settings.datasets[snakemake.wildcards.dataset]
    corpus = read_corpus(dataset, dataset.locate(snakemake.params.source["path"]), handover.base())
    jsonl.write(corpus.documents, Path(snakemake.output.documents))
    summary = summarise(corpus, dataset.orientation)
    write_json({**snakemake.wildcards, **summary}, snakemake.output.summary)
