from snakemake.iocontainers import Snakemake

from tempre.core.system_names import system_name
from tempre.core.tables import read_table, scheme_of, within, write_table
from tempre.pipeline.job_frame import job
from tempre.util.files import write_json
from tempre.zeroshot.replies import read_replies
from tempre.zeroshot.reply_predictions import count_answers, predict

snakemake: Snakemake

with job(snakemake) as settings:
    names = snakemake.wildcards
    transcripts, asked = read_replies(snakemake.input.replies), read_table(snakemake.input.asked)
    markers, scheme = settings.models[names.model].reasoning_markers, scheme_of(asked)
    predictions = within(predict(transcripts, markers, scheme), asked)
    write_table(predictions, snakemake.output.predictions)
    row = {"dataset": names.dataset, "system": system_name(names.model, names.prompt)}
    counts = count_answers(predictions, transcripts, markers, scheme)
    write_json(row | counts, snakemake.output.counts)
