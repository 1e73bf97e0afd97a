from snakemake.iocontainers import Snakemake

from tempre.files import read_json
from tempre.interchange.exports import export
from tempre.tables import read_table
from tempre.workflow.job import job

snakemake: Snakemake

with job(snakemake):
    files = snakemake.input
    export(read_table(files.predictions), read_json(files.provenance), snakemake.output[0])
