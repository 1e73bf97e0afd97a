from snakemake.iocontainers import Snakemake

from tempre.core.tables import JOINED, read_table, scheme_of, within, write_table
from tempre.pipeline.job_frame import running
from tempre.util.files import write_json
from tempre.zeroshot.replies import read_replies
from tempre.zeroshot.reply_predictions import count_answers, predict

snakemake: Snakemake

with running(snakemake, "parse") as job:
    transcripts, asked = read_replies(snakemake.input.replies), read_table(snakemake.input.asked)
    markers, scheme = job.model.reasoning_markers, scheme_of(asked)
    is_two_way = job.prompt.is_two_way
    predictions = within(predict(transcripts, markers, scheme, is_two_way), asked)
    if job.system.has_both_directions:
        joined = within(predict(transcripts, markers, scheme, both_directions=True), asked)
        predictions[JOINED] = joined["relations"]
    write_table(predictions, snakemake.output.predictions)
    answers = predict(transcripts, markers, scheme) if is_two_way else predictions
    counts = count_answers(answers, transcripts, markers, scheme)
    write_json(job.keys | counts, snakemake.output.counts)
