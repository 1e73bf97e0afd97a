from snakemake.iocontainers import Snakemake

from tempre.core.tables import read_table, write_table
from tempre.pipeline.job_frame import running
from tempre.util.files import write_json
from tempre.zeroshot.replies import read_replies
from tempre.zeroshot.reply_predictions import parse

snakemake: Snakemake

with running(snakemake, "parse") as job:
    transcripts, asked = read_replies(snakemake.input.replies), read_table(snakemake.input.asked)
    predictions, counts = parse(transcripts, asked, job.prompt, job.model.reasoning_markers)
    write_table(predictions, snakemake.output.predictions)
    write_json(job.keys | counts, snakemake.output.counts)
