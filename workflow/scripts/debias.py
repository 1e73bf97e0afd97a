from snakemake.iocontainers import Snakemake

from tempre.enforce.debias import debias
from tempre.tables import in_set, read_table, within, write_table
from tempre.variants import pair_set
from tempre.workflow.job import job

snakemake: Snakemake

with job(snakemake):
    pairs = in_set(read_table(snakemake.input.asked), pair_set(snakemake.wildcards.on))
    write_table(debias(within(read_table(snakemake.input.predictions), pairs)), snakemake.output[0])
