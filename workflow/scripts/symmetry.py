from snakemake.iocontainers import Snakemake

from tempre.core.tables import in_set, read_table, scheme_of
from tempre.evaluation.consistency import symmetry
from tempre.pipeline.job_frame import running
from tempre.util.files import write_json
from tempre.zeroshot.replies import read_replies
from tempre.zeroshot.reply_predictions import predict

snakemake: Snakemake

with running(snakemake, "symmetry") as job:
    asked = read_table(snakemake.input.asked)
    markers = job.model.reasoning_markers
    answered = predict(read_replies(snakemake.input.replies), markers, scheme_of(asked))
    keys = job.keys | {"variant": "raw"}
    rows = [
        keys | {"pairs": name} | symmetry(answered, in_set(asked, name))
        for name in job.dataset.pairs
    ]
    write_json(rows, snakemake.output[0])
