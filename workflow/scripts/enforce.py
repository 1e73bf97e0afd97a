import logging
from itertools import product

from snakemake.iocontainers import Snakemake

from tempre.core.tables import in_set, read_table, scheme_of, within, write_table
from tempre.core.variants import ENFORCED
from tempre.enforce.system_enforcement import enforce_system
from tempre.pipeline.job_frame import job
from tempre.pipeline.result_files import pair_set

snakemake: Snakemake

with job(snakemake) as settings:
    names, files = snakemake.wildcards, snakemake.input
    own = settings.enforce.model_copy(update={"threads": snakemake.threads})
    asked = read_table(files.asked)
    pairs, is_vote = in_set(asked, pair_set(names.on)), settings.is_vote(names.get("system", ""))
    for place, (raw, variant) in enumerate(product(files.raw, snakemake.params.variants)):
        logging.getLogger("tempre").info("Making %s", snakemake.output.predictions[place])
        predictions = within(read_table(raw), pairs)
        enforced = enforce_system(predictions, ENFORCED[variant], own, scheme_of(asked), is_vote)
        for name, table in enforced.items():
            write_table(table, snakemake.output[name][place])
