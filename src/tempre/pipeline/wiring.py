"""A run as the Snakefile sees it: its settings, and the inputs and `params` of its rules."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tempre import migrations
from tempre.backends import hosts
from tempre.config import Config
from tempre.config.config_files import resolve
from tempre.errors import TempreError
from tempre.pipeline import handover, parent_watch, paths
from tempre.pipeline.dataset_params import DatasetParams
from tempre.pipeline.enforce_params import EnforceParams
from tempre.pipeline.handover import Handover
from tempre.pipeline.module_import import Import
from tempre.pipeline.prompt_params import PromptParams
from tempre.pipeline.report_params import ReportParams
from tempre.pipeline.supervised_params import SupervisedParams


class Run:
    """Every Snakemake process of a run makes one, since each reads the Snakefile.

    The first process reads the user's files. It leaves a `Handover` for those that it starts:
    the jobs on a cluster, and the one that makes a partial report.
    """

    def __init__(self, workflow: Any, config: dict[str, object], targets: list[str]) -> None:
        parent_watch.claim_jobs(workflow)
        received = handover.take(workflow.is_main_process)
        is_first = received is None
        self.base = Path(received.base if received else workflow.rundir)
        """Relative paths start where the command was typed, and not at `--directory`."""

        with one_message():
            self.importing = Import(workflow)
            self.from_stored = targets == [self.importing.name_of("figures")]
            """Then the rules that read a corpus, or run a model or a solver, do not exist."""
            if self.importing.is_module:  # The other workflow's rules may need any of our files.
                targets = []
            self.settings = self._read_settings(workflow, config, received)
            hosts.guard(self.settings)
            if is_first:
                migrations.upgrade_folder(Path(paths.RESULTS))
            reads_corpora = is_first and not self.from_stored
            self.datasets = DatasetParams(self.settings, self.base, digested=reads_corpora)
            self.prompting = PromptParams(self.settings, self.base, checked=is_first)
            self.handover = received or self._hand_over(targets)

        if not workflow.is_main_process:
            targets = self.handover.targets
        self.reporting = ReportParams(self.settings, self.handover.missing, targets)
        self.enforcing = EnforceParams(self.settings, targets)
        self.supervised = SupervisedParams(self.settings, self.base, self.handover.missing)

    @property
    def drawn(self) -> list[str]:
        """The figures of results, and so all but those of the prompts."""
        report = self.reporting
        return report.summaries + self.supervised.figures + report.triangles + report.passages

    @property
    def figures(self) -> list[str]:
        return self.drawn + self.reporting.prompts

    def _read_settings(
        self, workflow: Any, config: dict[str, object], received: Handover | None
    ) -> Config:
        if received:
            config.clear()
            config.update(received.config)
        if received or self.importing.is_module:
            return resolve(config)
        return resolve(config, [self.base / file for file in workflow.configfiles])

    def _hand_over(self, targets: list[str]) -> Handover:
        missing = []
        if self.from_stored:
            from tempre.pipeline.stored_results import not_stored  # It loads pandas.

            missing = not_stored(self.settings, self.prompting)
        config = self.settings.model_dump(mode="json", exclude_unset=True)
        given = Handover(config, str(self.base), missing, targets)
        given.give()
        return given


@contextmanager
def one_message() -> Iterator[None]:
    try:
        yield
    except TempreError as error:
        raise SystemExit(error.line()) from None
