from snakemake.iocontainers import Snakemake

from tempre.pipeline import handover
from tempre.pipeline.job_frame import job
from tempre.zeroshot.prompt_files import gather, write_material

snakemake: Snakemake

with job(snakemake) as settings:
    names = snakemake.wildcards
    dataset, prompt = settings.datasets[names.dataset], settings.prompts[names.prompt]
    path = dataset.locate(snakemake.params.source["path"])
    write_material(gather(prompt, dataset, path, handover.base()), snakemake.output[0])
