import time
from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.backends.weights import read_weights
from tempre.config import GOLD
from tempre.corpora import jsonl
from tempre.pipeline.job_frame import running
from tempre.supervised.hardware import use_threads
from tempre.supervised.mentions.ordering import write_orderings
from tempre.supervised.mentions.prediction import tag_notes
from tempre.util.files import write_json

snakemake: Snakemake

with running(snakemake, "tag") as job:
    use_threads(snakemake.threads)
    names, files = snakemake.wildcards, snakemake.input
    system, language = job.trained, job.dataset.language
    gold, began = jsonl.load(files.documents), time.monotonic()
    found, seeds = tag_notes(system, list(map(Path, files.models)), language, gold)
    weights = read_weights(files.weights)
    about = {"model": weights.name, "revision": weights.revision}
    cost = {
        "seeds": len(job.experiment.seeds),
        "predict_seconds": round(time.monotonic() - began, 2),
    }
    jsonl.write(found, Path(snakemake.output.tagged))
    write_json({**names, **seeds[0], **about, **cost}, snakemake.output.facts)
    notes = {names.system: found, GOLD: gold}
    folder = Path(snakemake.output.ordered)
    write_orderings(job.classifiers, notes, language, folder)
