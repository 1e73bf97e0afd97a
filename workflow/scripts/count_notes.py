from snakemake.iocontainers import Snakemake

from tempre.corpora import jsonl
from tempre.pipeline.experiment_files import note_files
from tempre.pipeline.job_frame import running
from tempre.supervised.training_splits import count_notes
from tempre.util.files import write_json

snakemake: Snakemake

with running(snakemake, "count_notes") as job:
    system = job.experiment
    folds = [
        {part: jsonl.load(file) for part, file in note_files(each).items()}
        for each in system.trainings
    ]
    origin = {"learned_from": " ".join(system.sources), "folds": system.trainings[-1].fold}
    write_json({**job.keys, **count_notes(*folds), **origin}, snakemake.output[0])
