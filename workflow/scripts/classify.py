from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.backends.weights import read_weights
from tempre.core.tables import write_table
from tempre.corpora import jsonl
from tempre.pairs.asked import read_asked
from tempre.pipeline.job_frame import running
from tempre.supervised.hardware import use_threads
from tempre.supervised.relations.prediction import answer_pairs
from tempre.util.files import write_json

snakemake: Snakemake

with running(snakemake, "classify") as job:
    use_threads(snakemake.threads)
    names, files = snakemake.wildcards, snakemake.input
    system, language = job.trained, job.dataset.language
    documents = jsonl.load(files.documents)
    asked = read_asked(files.asked, documents)
    questions = [(document, list(asked[document.id])) for document in documents]
    predictions, seeds = answer_pairs(system, list(map(Path, files.models)), language, questions)
    write_table(predictions, snakemake.output.predictions)
    weights = read_weights(files.weights)
    about = {"model": weights.name, "revision": weights.revision}
    encoding = "prompt" if system.kind == "lora" else system.encoding
    record = {**names, **about, "encoding": encoding, "seeds": seeds}
    write_json(record, snakemake.output.facts)
