from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.migrations import stable_ids
from tempre.pipeline import paths
from tempre.pipeline.job_frame import running
from tempre.zeroshot.prompt_inputs import gather, write_prompt_inputs

snakemake: Snakemake

with running(snakemake, "prompt_material") as job:
    ids_of = stable_ids(Path(paths.JOURNAL))
    prompt_inputs = gather(job.prompt, job.dataset, job.corpus, job.base, ids_of)
    write_prompt_inputs(prompt_inputs, snakemake.output[0])
