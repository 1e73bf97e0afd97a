from snakemake.iocontainers import Snakemake

from tempre.backends.weights import read_weights
from tempre.core.tables import read_table
from tempre.corpora import jsonl
from tempre.evaluation.containment_links import LinkScorer
from tempre.pipeline.job_frame import running
from tempre.util.files import read_json, write_json

snakemake: Snakemake

with running(snakemake, "score_links") as job:
    names, files = snakemake.wildcards, snakemake.input
    scorer, system = LinkScorer(jsonl.load(files.documents)), job.trained
    seeds = [
        read_json(record) | scorer.evaluate(read_table(links))
        for record, links in zip(files.facts, files.links, strict=True)
    ]
    weights = read_weights(files.weights)
    about = {"model": weights.name, "revision": weights.revision}
    about |= {"kind": system.kind, "representation": system.form}
    write_json({**names, **about, "seeds": seeds}, snakemake.output[0])
