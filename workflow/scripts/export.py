from snakemake.iocontainers import Snakemake

from tempre.files import read_json
from tempre.interchange.exports import export
from tempre.tables import read_table
from tempre.workflow.job import job

snakemake: Snakemake

with job(snakemake):
    record = {name: read_json(snakemake.input[name]) for name in ("provenance", "answers")}
    export(read_table(snakemake.input.predictions), record, snakemake.output[0])
