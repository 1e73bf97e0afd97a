import logging
from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.corpora import jsonl, read_corpus
from tempre.corpora.common.loss_warnings import losses_in
from tempre.pairs.corpus_counts import summarise
from tempre.pipeline.job_frame import running
from tempre.util.files import write_json

snakemake: Snakemake

with running(snakemake, "read_corpus") as job:
    dataset = job.dataset
    corpus = read_corpus(dataset, job.corpus, job.base)
    if not dataset.is_public:
        corpus = corpus.without_labels()
    # A corpus that is downloaded by this run could not be checked at its start.
    for warning in [] if dataset.path else corpus.loss_warnings():
        logging.getLogger("tempre").warning(warning)
    jsonl.write(corpus.documents, Path(snakemake.output.documents))
    summary = summarise(corpus, dataset.orientation)
    summary["other_losses"] = losses_in(corpus.other_splits)
    summary |= {"restricted": not dataset.is_public, "is_demo": dataset.is_demo(job.base)}
    write_json({**snakemake.wildcards, **summary}, snakemake.output.summary)
