from snakemake.iocontainers import Snakemake

from tempre.enforce.debias import debias
from tempre.tables import read_table, write_table
from tempre.workflow.job import job

snakemake: Snakemake

with job(snakemake):
    write_table(debias(read_table(snakemake.input[0])), snakemake.output[0])
