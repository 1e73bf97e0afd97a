from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.corpora import jsonl
from tempre.migrations import stable_ids
from tempre.pipeline import paths
from tempre.pipeline.job_frame import running
from tempre.supervised.experiment_notes import draw, read_notes
from tempre.util.files import write_json

snakemake: Snakemake

with running(snakemake, "choose_notes") as job:
    ids_of = stable_ids(Path(paths.JOURNAL))
    splits, held_out = read_notes(job.experiment, job.run.corpus, job.base, ids_of)
    for name, documents in draw(job.experiment, splits)._asdict().items():
        jsonl.write(documents, Path(snakemake.output[name]))
    about = {"held_out": held_out, "available": sum(map(len, splits))}
    write_json(about, snakemake.output.about)
