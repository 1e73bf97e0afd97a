from snakemake.utils import min_version

from tempre.config import FLOORS, NAME
from tempre.variants import ENFORCED
from tempre.workflow import wiring

min_version("9.27")

run = wiring.Run(config, workflow.configfiles, workflow.rundir)
settings = run.settings


wildcard_constraints:
    dataset=NAME,
    model=NAME,
    prompt=NAME,
    floor="|".join(FLOORS),
    system="[^/]+",
    variant="[a-z-]+",
    shard=r"\d+",
    shards=r"\d+",


include: "workflow/rules/data.smk"
include: "workflow/rules/zeroshot.smk"
include: "workflow/rules/enforce.smk"
include: "workflow/rules/evaluate.smk"
include: "workflow/rules/report.smk"


onstart:
    run.start()


rule all:
    default_target: True
    input:
        "results/report/index.html",
