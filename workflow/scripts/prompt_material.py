from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.migrations import stable_ids
from tempre.pipeline import handover, paths
from tempre.pipeline.job_frame import job
from tempre.zeroshot.prompt_inputs import gather, write_prompt_inputs

snakemake: Snakemake

with job(snakemake) as settings:
    ids_of = stable_ids(Path(paths.JOURNAL))
    names = snakemake.wildcards
    dataset, prompt = settings.datasets[names.dataset], settings.prompts[names.prompt]
    path = dataset.locate(snakemake.params.source["path"])
    write_prompt_inputs(gather(prompt, dataset, path, handover.base(), ids_of), snakemake.output[0])
