from snakemake.iocontainers import Snakemake

from tempre.core.tables import read_table, write_table
from tempre.evaluation.ensembles import combine
from tempre.pipeline.job_frame import running
from tempre.util.files import write_json

snakemake: Snakemake

with running(snakemake, "ensemble") as job:
    files = snakemake.input
    predictions = combine([*map(read_table, files.members)], read_table(files.asked))
    write_table(predictions, snakemake.output.predictions)
    write_json({**job.keys, "members": job.system.members}, snakemake.output.facts)
