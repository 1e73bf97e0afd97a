from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.core.tables import write_table
from tempre.corpora import jsonl
from tempre.pipeline.job_frame import running
from tempre.supervised.containment.prediction import links_of_notes
from tempre.supervised.hardware import use_threads
from tempre.util.files import write_json, write_json_lines

snakemake: Snakemake

with running(snakemake, "predict") as job:
    use_threads(snakemake.threads)
    files, language = snakemake.input, job.dataset.language
    folders, documents = [*map(Path, files.models)], jsonl.load(files.documents)
    found, record = links_of_notes(job.trained, folders, language, documents)
    write_table(found.links, snakemake.output.links)
    write_json_lines(found.outputs, snakemake.output.outputs)
    write_json(record | found.counts, snakemake.output.facts)
