from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.config.supervised_config import Decoding
from tempre.core.tables import write_table
from tempre.corpora import jsonl
from tempre.pipeline.job_frame import running
from tempre.supervised import model_kinds
from tempre.supervised.containment.containment_prediction import find_links
from tempre.supervised.hardware import use_threads
from tempre.util.files import write_json, write_json_lines

snakemake: Snakemake

with running(snakemake, "predict") as job:
    use_threads(snakemake.threads)
    files = snakemake.input
    language = job.dataset.language
    model, record = model_kinds.load(job.trained, Path(files.model), language)
    decoding = Decoding(record["beams"], record["threshold"])
    found = find_links(model, jsonl.load(files.documents), record["chunk_size"], decoding)
    write_table(found.links, snakemake.output.links)
    write_json_lines(found.outputs, snakemake.output.outputs)
    write_json(record | found.counts, snakemake.output.facts)
