from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.core.documents import scheme_of_corpus
from tempre.core.system_names import model_and_prompt
from tempre.core.tables import read_table
from tempre.corpora import jsonl
from tempre.migrations import stable_ids
from tempre.pipeline import paths
from tempre.pipeline.job_frame import job
from tempre.report.browser.browser_pages import write_system
from tempre.report.browser.pair_cases import Cases
from tempre.zeroshot.prompt_inputs import read_prompt_inputs
from tempre.zeroshot.replies import read_replies
from tempre.zeroshot.strategies import make_strategy

snakemake: Snakemake

with job(snakemake) as settings:
    ids_of = stable_ids(Path(paths.JOURNAL))
    files, system = snakemake.input, snakemake.wildcards.system
    documents, strategy = jsonl.load(files.documents), None
    if prompt := settings.prompt_of(system):
        model = settings.models[model_and_prompt(system)[0]]
        prompt_inputs, scheme = read_prompt_inputs(files.prompt_inputs), scheme_of_corpus(documents)
        strategy = make_strategy(prompt, prompt_inputs, model, scheme, ids_of)
    tables = read_table(files.gold), read_table(files.predictions)
    cases = Cases(*tables, strategy, read_replies(files.replies))
    write_system(cases, documents, Path(snakemake.output[0]))
