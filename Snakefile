from snakemake.utils import min_version

from tempre.config.reserved_names import FIXED_FLOORS, NAME
from tempre.core.variants import predictions_file
from tempre.pipeline import hooks, wiring
from tempre.pipeline.code_digests import code_of
from tempre.pipeline.placement import Placement
from tempre.pipeline.report_params import files

min_version("9.27")

run = wiring.Run(workflow, config)
settings = run.settings
prompting = run.prompting
extraction = run.extraction
enforcing = run.enforcing
reporting = run.reporting
placement = Placement(workflow, settings, run.importing)
console = hooks.open_console(run, workflow)

FLOOR_PREDICTIONS = [predictions_file("{dataset}", floor, "raw") for floor in FIXED_FLOORS]


wildcard_constraints:
    dataset=NAME,
    model=NAME,
    prompt=NAME,
    system="[^/]+",
    on=r"(?:\.candidates|\.listed)?",  # The pair set. Gold has no suffix.
    shard=r"\d+",
    shards=r"\d+",
    size=r"\d+",
    seed=r"\d+",
    trial="[^/]+",


if not run.from_stored:

    include: "workflow/rules/data.smk"
    include: "workflow/rules/baselines.smk"
    include: "workflow/rules/zeroshot.smk"
    include: "workflow/rules/check.smk"
    include: "workflow/rules/supervised.smk"
    include: "workflow/rules/mentions.smk"
    include: "workflow/rules/enforce.smk"


include: "workflow/rules/evaluate.smk"
include: "workflow/rules/containment.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/extras.smk"


onstart:
    hooks.start(run, console, workflow.dag)


onsuccess:
    hooks.finish(run, console, workflow.dag)


onerror:
    hooks.report_the_rest(run, console, workflow.dag)


rule all:
    default_target: run.importing.sets_default_target
    input:
        rules.figures.input,
        placement.only_on_cluster(reporting.enforcements),
