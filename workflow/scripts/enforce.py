from snakemake.iocontainers import Snakemake

from tempre.enforce.systems import enforce_system
from tempre.tables import in_set, read_table, scheme_of, within, write_table
from tempre.variants import ENFORCED, pair_set
from tempre.workflow.job import job

snakemake: Snakemake

with job(snakemake) as settings:
    own = settings.enforce.model_copy(update={"threads": snakemake.threads})
    variant = ENFORCED[snakemake.wildcards.variant]
    asked = read_table(snakemake.input.asked)
    pairs = in_set(asked, pair_set(snakemake.wildcards.on))
    predictions = within(read_table(snakemake.input.predictions), pairs)
    is_vote = settings.is_vote(snakemake.wildcards.system)
    enforced = enforce_system(predictions, variant, own, scheme_of(asked), is_vote)
    for name, table in enforced.items():
        write_table(table, snakemake.output[name])
