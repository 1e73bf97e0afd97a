from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.config.reserved_names import DICTIONARY, GOLD
from tempre.core.documents import Document
from tempre.corpora import jsonl
from tempre.evaluation.dictionary_baseline import Dictionary
from tempre.evaluation.end_to_end import read_orderings, score_orderings, score_spans
from tempre.pipeline import paths
from tempre.pipeline.experiment_files import note_files
from tempre.pipeline.job_frame import running
from tempre.supervised.folds import by_fold
from tempre.util.files import read_json, write_json

snakemake: Snakemake

with running(snakemake, "score_tagger") as job:
    files = snakemake.input
    gold, found = jsonl.load(files.documents), jsonl.load(files.tagged)
    looked_up: dict[str, Document] = {}
    learned = {
        Path(paths.fill(paths.TRAINED_MODEL, **each.keys, seed=0)): note_files(each).values()
        for each in job.experiment.trainings
    }
    for (model, *_), own in by_fold([*learned], gold):
        dictionary = Dictionary([note for file in learned[model] for note in jsonl.load(file)])
        looked_up |= {note.id: dictionary.tag(note) for note in own}
    notes = {snakemake.wildcards.system: found, GOLD: gold}
    scores = {
        "spans": score_spans(gold, found),
        DICTIONARY: score_spans(gold, [looked_up[note.id] for note in gold]),
        "ordered": score_orderings(
            gold, notes, read_orderings(Path(files.ordered)), job.config.enforce
        ),
    }
    write_json(read_json(files.facts) | scores, snakemake.output[0])
