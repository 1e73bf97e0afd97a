import logging
from itertools import product
from typing import get_args

from snakemake.iocontainers import Snakemake

from tempre.core.tables import in_set, read_table, scheme_of, within, write_table
from tempre.core.variants import ENFORCED, Method
from tempre.enforce.system_enforcement import enforce_system
from tempre.pipeline.job_frame import running

snakemake: Snakemake

with running(snakemake, "enforce") as job:
    names, files = snakemake.wildcards, snakemake.input
    own = job.config.enforce.model_copy(update={"threads": snakemake.threads})
    asked = read_table(files.asked)
    pairs = in_set(asked, names.on.removeprefix(".") or "gold")
    scheme, has_vague = scheme_of(asked), bool(asked["has_vague"].any())
    may_tie = "system" in job.names and job.system.may_tie
    variants = [method + names.get("weights", "") for method in own.methods or get_args(Method)]
    for place, (raw, variant) in enumerate(product(files.raw, variants)):
        logging.getLogger("tempre").info("Making %s", snakemake.output.predictions[place])
        predictions = within(read_table(raw), pairs)
        enforced = enforce_system(predictions, ENFORCED[variant], own, scheme, may_tie, has_vague)
        for name, table in enforced.items():
            write_table(table, snakemake.output[name][place])
