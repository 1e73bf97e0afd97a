from snakemake.iocontainers import Snakemake

from tempre.core.tables import read_table
from tempre.corpora import jsonl
from tempre.evaluation.containment_links import LinkScorer
from tempre.pipeline.job_frame import job
from tempre.util.files import read_json, write_json

snakemake: Snakemake

with job(snakemake) as settings:
    names, files = snakemake.wildcards, snakemake.input
    scorer, system = LinkScorer(jsonl.load(files.documents)), settings.supervised[names.system]
    seeds = [
        read_json(record) | scorer.evaluate(read_table(links))
        for record, links in zip(files.records, files.links, strict=True)
    ]
    about = {"model": system.id, "revision": read_json(files.weights)["revision"]}
    about |= {"kind": system.kind, "representation": system.form}
    write_json({**names, **about, "seeds": seeds}, snakemake.output[0])
