from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.pipeline.job_frame import job
from tempre.report.tables import containment_tables, report_tables, tagger_tables
from tempre.report.tables.paper_tables import write_paper
from tempre.util.files import read_json

snakemake: Snakemake

with job(snakemake) as settings:
    records = {name: list(map(read_json, paths)) for name, paths in snakemake.input.items()}
    links = {
        name: records.pop(name, []) for name in ("nearest_times", "links", "oracles", "chosen")
    }
    taggers = records.pop("taggers", [])
    gathered = report_tables.gather(settings, demos=snakemake.params.demos, **records)
    gathered |= tagger_tables.gather(taggers)
    gathered |= containment_tables.gather(snakemake.params.paper_rows, **links)
    for name, table in gathered.items():
        table.to_csv(snakemake.output[name], index=False)
    written = report_tables.read_tables(snakemake.output[name] for name in gathered)
    write_paper(written, Path(snakemake.output.paper))
