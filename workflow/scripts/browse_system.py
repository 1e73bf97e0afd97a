from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.browser.cases import Cases
from tempre.browser.pages import write_system
from tempre.corpora import jsonl
from tempre.tables import read_table
from tempre.workflow.job import job
from tempre.zeroshot.material import read_material
from tempre.zeroshot.replies import read_replies
from tempre.zeroshot.strategies import make_strategy

snakemake: Snakemake

with job(snakemake) as settings:
    files, prompt = snakemake.input, settings.prompt_of(snakemake.wildcards.system)
    strategy = make_strategy(prompt, read_material(files.material)) if prompt else None
    tables = read_table(files.gold), read_table(files.predictions)
    cases = Cases(*tables, strategy, read_replies(files.replies))
    write_system(cases, jsonl.load(files.documents), Path(snakemake.output[0]))
