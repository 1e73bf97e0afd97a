from snakemake.iocontainers import Snakemake

from tempre.core.tables import read_table
from tempre.interchange.exports import export
from tempre.pipeline.job_frame import job
from tempre.util.files import read_json

snakemake: Snakemake

with job(snakemake):
    record = {name: read_json(snakemake.input[name]) for name in ("provenance", "answers")}
    export(read_table(snakemake.input.predictions), record, snakemake.output[0])
