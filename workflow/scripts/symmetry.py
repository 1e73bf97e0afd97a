from snakemake.iocontainers import Snakemake

from tempre.core.system_names import system_name
from tempre.core.tables import in_set, read_table, scheme_of
from tempre.evaluation.symmetry import symmetry
from tempre.pipeline.job_frame import job
from tempre.util.files import write_json
from tempre.zeroshot.replies import read_replies
from tempre.zeroshot.reply_predictions import predict

snakemake: Snakemake

with job(snakemake) as settings:
    names, asked = snakemake.wildcards, read_table(snakemake.input.asked)
    markers = settings.models[names.model].reasoning_markers
    answered = predict(read_replies(snakemake.input.replies), markers, scheme_of(asked))
    system = system_name(names.model, names.prompt)
    keys = {"dataset": names.dataset, "system": system, "variant": "raw"}
    rows = [
        keys | {"pairs": name} | symmetry(answered, in_set(asked, name))
        for name in settings.datasets[names.dataset].pairs
    ]
    write_json(rows, snakemake.output[0])
