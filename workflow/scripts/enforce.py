import logging
from typing import get_args

from snakemake.iocontainers import Snakemake

from tempre.core.tables import in_set, read_table, scheme_of, within, write_table
from tempre.core.variants import ENFORCED, Method
from tempre.enforce.systems import enforce_variants
from tempre.pipeline.job_frame import running
from tempre.util.garbage import collect_rarely

snakemake: Snakemake

with running(snakemake, "enforce") as job:
    collect_rarely()
    names, files = snakemake.wildcards, snakemake.input
    own = job.config.enforce.model_copy(update={"threads": snakemake.threads})
    asked = read_table(files.asked)
    pairs = in_set(asked, names.on.removeprefix(".") or "gold")
    scheme, has_vague = scheme_of(asked), bool(asked["has_vague"].any())
    may_tie = "system" in job.names and job.system.may_tie
    methods = own.methods or get_args(Method)
    weights = ENFORCED["unique" + names.get("weights", "")].weights
    for number, raw in enumerate(files.raw):
        logging.getLogger("tempre").info("Enforcing %s", raw)
        predictions = within(read_table(raw), pairs)
        variants = enforce_variants(predictions, methods, weights, own, scheme, may_tie, has_vague)
        for place, tables in enumerate(variants, start=number * len(methods)):
            for name, table in tables.items():
                write_table(table, snakemake.output[name][place])
