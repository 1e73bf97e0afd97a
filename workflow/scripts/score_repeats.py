from snakemake.iocontainers import Snakemake

from tempre.core.tables import read_table
from tempre.corpora import jsonl
from tempre.pipeline.job_frame import running
from tempre.supervised import repeat_scores
from tempre.util.files import read_json, write_json

snakemake: Snakemake

with running(snakemake, "score_repeats") as job:
    files, rows = snakemake.input, []
    gold, asked = read_table(files.gold), read_table(files.asked)
    documents, all_notes = jsonl.load(files.documents), read_json(files.counts)["training_notes"]
    for repeat, file in zip(job.experiment.repeats, files.answers, strict=True):
        if job.trained.answers_pairs:
            scores = repeat_scores.of_pairs(read_table(file), gold, asked, job.dataset.pairs)
        else:
            scores = repeat_scores.of_mentions(jsonl.load(file), documents)
        about = {"training_notes": repeat.notes or all_notes, "is_drawn": bool(repeat.notes)}
        rows += [job.keys | about | {"seed": repeat.seed or 0} | row for row in scores]
    write_json(rows, snakemake.output[0])
