from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.backends.weights import read_weights
from tempre.core.system_names import model_and_prompt
from tempre.pipeline import handover
from tempre.pipeline.job_frame import job
from tempre.util.files import write_json
from tempre.zeroshot.check.model_check import Check

snakemake: Snakemake

with job(snakemake) as settings:
    name, result = snakemake.wildcards.model, Path(snakemake.output[0])
    systems = map(model_and_prompt, settings.systems)
    check = Check(
        name,
        settings.models[name],
        read_weights(snakemake.input.weights),
        {prompt: settings.prompts[prompt] for model, prompt in systems if model == name},
        Path(snakemake.params.journal),
        snakemake.threads,
        result.with_suffix(".server.txt"),
        handover.base(),
        snakemake.params.on_cluster,
    )
    write_json(check.run().model_dump(mode="json"), result)
