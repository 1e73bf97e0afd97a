from snakemake.iocontainers import Snakemake

from tempre.corpora import jsonl
from tempre.pairs.asked import write_asked
from tempre.pairs.choice import choose, require_pairs
from tempre.pipeline.job_frame import running
from tempre.util.files import write_json

snakemake: Snakemake

with running(snakemake, "choose_pairs") as job:
    dataset = job.dataset
    choice = choose(jsonl.load(snakemake.input.documents), dataset, job.base)
    require_pairs(choice, dataset)
    write_asked(choice.asked, snakemake.output.asked)
    write_json({**snakemake.wildcards, "rules": choice.reach}, snakemake.output.reach)
