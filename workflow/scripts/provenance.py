from pathlib import Path

from snakemake.iocontainers import Snakemake

from tempre.backends.weights import read_weights
from tempre.core.system_names import system_name
from tempre.pipeline.job_frame import job
from tempre.util.files import write_json
from tempre.zeroshot.provenance import account, describe
from tempre.zeroshot.replies import read_replies

snakemake: Snakemake

with job(snakemake) as settings:
    names, files = snakemake.wildcards, snakemake.input
    model, weights = settings.models[names.model], read_weights(files.weights)
    row = {"dataset": names.dataset, "system": system_name(names.model, names.prompt)}
    prompt = settings.prompts[names.prompt]
    row |= describe(model, weights, prompt, Path(files.documents), files.prompt_inputs)
    row |= account(read_replies(files.replies), model, Path(snakemake.params.journal))
    write_json(row, snakemake.output[0])
