from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.config.reserved_names import DICTIONARY, GOLD
from tempre.corpora import jsonl
from tempre.evaluation.dictionary_baseline import Dictionary
from tempre.evaluation.end_to_end import read_orderings, score_orderings, score_spans
from tempre.pipeline.job_frame import running
from tempre.util.files import read_json, write_json

snakemake: Snakemake

with running(snakemake, "score_tagger") as job:
    files = snakemake.input
    gold, found = jsonl.load(files.documents), jsonl.load(files.tagged)
    dictionary = Dictionary([*jsonl.load(files.train), *jsonl.load(files.dev)])
    notes = {snakemake.wildcards.system: found, GOLD: gold}
    scores = {
        "spans": score_spans(gold, found),
        DICTIONARY: score_spans(gold, list(map(dictionary.tag, gold))),
        "ordered": score_orderings(
            gold, notes, read_orderings(Path(files.ordered)), job.config.enforce
        ),
    }
    write_json(read_json(files.facts) | scores, snakemake.output[0])
