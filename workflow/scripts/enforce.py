from snakemake.iocontainers import Snakemake

from tempre.enforce.systems import enforce_system
from tempre.tables import read_table, write_table
from tempre.variants import ENFORCED
from tempre.workflow.job import job

snakemake: Snakemake

with job(snakemake) as settings:
    own = settings.enforce.model_copy(update={"threads": snakemake.threads})
    variant = ENFORCED[snakemake.wildcards.variant]
    for name, table in enforce_system(read_table(snakemake.input[0]), variant, own).items():
        write_table(table, snakemake.output[name])
