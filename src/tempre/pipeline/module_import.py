"""What differs when another workflow imports this one with `module`, and may rename its rules."""

from collections.abc import Iterable
from pathlib import PurePath
from typing import Any, NamedTuple

from tempre.errors import TempreError


class OwnJob(NamedTuple):
    """A job of one of our rules. It is named by its script, which an import leaves as it is."""

    name: str
    wildcards_dict: dict[str, str]


class Import:
    """How tempre's workflow was loaded: on its own, or as a module of another workflow.

    It must be created while the Snakefile is read, before its first rule.
    """

    def __init__(self, workflow: Any) -> None:
        self._modifier = workflow.modifier
        self._folder = str(workflow.current_basedir)
        self.is_module = not self._modifier.is_main_snakefile()
        self.sets_default_target = workflow.default_target is None
        """Whether tempre sets the default target, as no importing workflow has one yet."""

    def refuse_prefix(self) -> None:
        """Raise an error if the importing workflow puts a prefix on tempre's paths."""
        if _moves_files(self._modifier.path_modifier):
            raise TempreError(
                "a module of tempre takes no 'prefix' or 'replace_prefix', since its jobs also "
                "keep caches under results/; remove it, and move the whole run with --directory"
            )

    def name_of(self, rule: str) -> str | None:
        """Return a rule's name in the importing workflow, or None if the import leaves it out."""
        is_imported = self._modifier.avail_rulename(rule)
        name: str | None = is_imported and self._modifier.modify_rulename(rule)
        return name

    def own_jobs(self, jobs: Iterable[Any]) -> list[OwnJob]:
        """Return the jobs that run tempre's scripts, each named by its script."""
        return [
            OwnJob(PurePath(job.rule.script).stem, job.wildcards_dict)
            for job in jobs
            if self.is_own(job)
        ]

    def is_own(self, job: Any) -> bool:
        """Tell whether the job runs one of our scripts."""
        is_in_our_folder = str(job.rule.basedir).startswith(f"{self._folder}/workflow/")
        return bool(job.rule.script) and is_in_our_folder


def _moves_files(paths: Any) -> bool:
    """Tell whether a Snakemake path modifier, or that of an outer module, changes prefixes."""
    if paths is None:
        return False
    return bool(paths.prefix or paths.modifies_prefixes) or _moves_files(paths.inner_modifier)
