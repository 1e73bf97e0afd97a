"""A config's systems and stages, as a run sees them."""

from pathlib import Path

from tempre.pipeline.run import Job, Run
from tempre.pipeline.stages import STAGES


def systems_of(settings):
    return Run.of(settings, Path()).systems


def variants(settings, dataset, name):
    return Run.of(settings, Path()).by_name[dataset, name].variants(settings.enforce)


def stage_settings(stage, settings, **wildcards):
    return STAGES[stage].settings(Job(Run(config=settings, systems=[]), wildcards))
