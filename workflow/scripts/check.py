from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.backends.weights import read_weights
from tempre.core.system_names import model_and_prompt
from tempre.pipeline import paths
from tempre.pipeline.job_frame import running
from tempre.util.files import write_json
from tempre.zeroshot.check.model import Check

snakemake: Snakemake

with running(snakemake) as job:
    name, result = snakemake.wildcards.model, Path(snakemake.output[0])
    systems = map(model_and_prompt, job.config.systems)
    check = Check(
        name,
        job.config.models[name],
        read_weights(snakemake.input.weights),
        {prompt: job.config.prompts[prompt] for model, prompt in systems if model == name},
        Path(paths.JOURNAL),
        snakemake.threads,
        result.with_suffix(".server.txt"),
        job.base,
        snakemake.resources.mem_mb,
    )
    write_json(check.run().model_dump(mode="json"), result)
