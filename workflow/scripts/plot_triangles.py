from functools import cache
from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.corpora import jsonl
from tempre.report.diagrams import draw_repairs
from tempre.report.examples import choose_repairs
from tempre.report.figures import save_as
from tempre.tables import read_relations
from tempre.workflow.job import job
from tempre.workflow.reporting import FIGURES

snakemake: Snakemake

with job(snakemake):
    files, read_gold = snakemake.input, cache(read_relations)
    quotable = {Path(path).parent.name: jsonl.load(path) for path in files.documents}
    drawn = zip(snakemake.params.figures, files.gold, files.before, files.after, strict=True)
    for name, gold, *predictions in drawn:
        (dataset, _, system), (before, after) = name.split("/"), map(read_relations, predictions)
        repairs = choose_repairs(read_gold(gold), before, after, quotable.get(dataset, []))
        save_as(draw_repairs(repairs, system), f"{FIGURES}/{name}")
