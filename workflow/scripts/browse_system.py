from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.core.documents import scheme_of_corpus
from tempre.core.tables import read_table
from tempre.corpora import jsonl
from tempre.migrations import stable_ids
from tempre.pipeline import paths
from tempre.pipeline.job_frame import running
from tempre.report.browser.cases import Cases
from tempre.report.browser.pages import write_system
from tempre.zeroshot.prompt_inputs import read_prompt_inputs
from tempre.zeroshot.replies import read_replies
from tempre.zeroshot.strategies import make_strategy

snakemake: Snakemake

with running(snakemake, "browse_system") as job:
    ids_of = stable_ids(Path(paths.JOURNAL))
    files = snakemake.input
    documents, strategy = jsonl.load(files.documents), None
    if job.system.source == "prompted":
        prompt_inputs, scheme = read_prompt_inputs(files.prompt_inputs), scheme_of_corpus(documents)
        strategy = make_strategy(job.prompt, prompt_inputs, job.model, scheme, ids_of)
    tables = read_table(files.gold), read_table(files.predictions)
    cases = Cases(*tables, strategy, read_replies(files.replies))
    write_system(cases, documents, Path(snakemake.output[0]))
