from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.config import absolute
from tempre.core.tables import read_table
from tempre.corpora import jsonl
from tempre.evaluation.end_to_end import read_orderings
from tempre.interchange.exports import Record, describe, export
from tempre.pipeline.job_frame import running
from tempre.report.contents import facts_of
from tempre.supervised.trained_exports import links_table, mentions_table, read_trained
from tempre.util.files import read_json

snakemake: Snakemake

with running(snakemake, "export") as job:
    system, files = job.system, snakemake.input
    documents = jsonl.load(files.documents)
    if system.task == "pairs":
        table = read_table(files.predictions)
    elif system.file:
        table = read_trained(absolute(system.file, job.base), documents)[1]
    elif system.task == "links":
        table = links_table([*map(read_table, files.seeds)])
    else:
        table = mentions_table(jsonl.load(files.tagged), read_orderings(Path(files.ordered)))
    facts = {name: read_json(file) for name, file in facts_of(system).items()}
    facts = facts["imports"]["stated"] if system.file else facts
    description = describe(system, job.place, documents)
    export(table, Record(system=description, **facts), snakemake.output[0])
