from snakemake.utils import min_version

from tempre.config.reserved_names import FIXED_BASELINES, NAME
from tempre.pipeline import hooks, partial_report, paths, targets, versions
from tempre.pipeline.code_digests import code_of
from tempre.pipeline.placement import Placement
from tempre.pipeline.report_params import TABLES, figure_files
from tempre.pipeline.wiring import Run

min_version("9.27")

# The targets decide which rules exist, and Snakemake tells them only after it has read this file.
run = Run(workflow, config, targets.from_command_line())
settings = run.settings
prompting = run.prompting
supervised = run.supervised
enforcing = run.enforcing
reporting = run.reporting
placement = Placement(workflow, settings, run.importing)
console = hooks.open_console(run, workflow)

BASELINE_PREDICTIONS = [paths.fill(paths.RAW_PREDICTIONS, system=name) for name in FIXED_BASELINES]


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
include: "workflow/rules/browser.smk"
include: "workflow/rules/exports.smk"


onstart:
    hooks.start(run, console, workflow.dag)


onsuccess:
    hooks.finish(run, console, workflow.dag)


onerror:
    console.stop()
    partial_report.make_in_second_snakemake(run, console, workflow.dag)


rule all:
    default_target: run.importing.sets_default_target
    input:
        rules.figures.input,
        placement.only_on_cluster(reporting.enforcements),
