from snakemake.iocontainers import Snakemake

from tempre.corpora import jsonl
from tempre.pipeline.job_frame import running
from tempre.supervised.note_counts import count_notes
from tempre.util.files import write_json

snakemake: Snakemake

with running(snakemake, "count_notes") as job:
    notes = {part: jsonl.load(path) for part, path in job.training_notes.items()}
    write_json({**snakemake.wildcards, **count_notes(notes)}, snakemake.output[0])
