from snakemake.utils import min_version

from tempre.config.reserved_names import FIXED_BASELINES
from tempre.pipeline import hooks, paths
from tempre.pipeline.module_import import Import
from tempre.pipeline.placement import Placement, any_of
from tempre.pipeline.rule_inputs import Inputs, PromptingInputs
from tempre.pipeline.run import Job
from tempre.pipeline.training_inputs import TrainingInputs
from tempre.report import after_failure
from tempre.report.contents import TABLES, Contents, figure_files, file_of

min_version("9.27")

importing = Import(workflow)
run = hooks.open_run(workflow, config, importing)
settings = run.config
inputs = Inputs(run, workflow.is_main_process)
prompting = PromptingInputs(workflow, run, inputs, importing)
training = TrainingInputs(run)
placement = Placement(workflow, settings, importing, run.base)
contents = Contents(settings, run.systems)

BASELINE_PREDICTIONS = [paths.fill(paths.RAW_PREDICTIONS, system=name) for name in FIXED_BASELINES]


wildcard_constraints:
    dataset=any_of(settings.datasets),
    model=any_of(settings.models),
    prompt=any_of(settings.prompts),
    system=any_of(sorted({each.name for each in run.systems})),
    on=r"(?:\.candidates|\.listed)?",  # The pair set. Gold has no suffix.
    shard=r"\d+",
    shards=r"\d+",
    size=r"\d+",
    seed=r"\d+",
    trial="[^/]+",


include: "workflow/rules/data.smk"
include: "workflow/rules/baselines.smk"
include: "workflow/rules/zeroshot.smk"
include: "workflow/rules/check.smk"
include: "workflow/rules/supervised.smk"
include: "workflow/rules/experiments.smk"
include: "workflow/rules/containment.smk"
include: "workflow/rules/mentions.smk"
include: "workflow/rules/enforce.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/browser.smk"
include: "workflow/rules/exports.smk"


onstart:
    hooks.start(run, importing.own_jobs(workflow.dag.needrun_jobs()), placement.site)


onsuccess:
    hooks.finish(importing.own_jobs(workflow.dag.jobs))


onerror:
    after_failure.report_the_rest(importing.own_jobs(workflow.dag.needrun_jobs()), workflow.cores)


rule all:
    default_target: importing.sets_default_target
    input:
        rules.report.output,
        placement.only_on_cluster(contents.enforcements),
