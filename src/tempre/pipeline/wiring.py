"""The inputs and `params` of the rules.

A rule runs again when its `params` change. Cheap stages list a digest of their code. Prompting,
training and the stages before them have a version instead, raised only when results would change.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from os.path import normpath
from pathlib import Path
from typing import Any

from tempre.backends import hosts
from tempre.config.config_files import resolve
from tempre.corpora.downloads.e3c_download import RELEASE
from tempre.errors import TempreError
from tempre.pipeline import handover, parent_watch
from tempre.pipeline.dataset_params import Datasets
from tempre.pipeline.enforce_params import Enforcing
from tempre.pipeline.module_import import Import
from tempre.pipeline.prompt_params import Prompting
from tempre.pipeline.report_params import Reporting
from tempre.pipeline.supervised_params import Extraction

CORPUS_VERSION = 2
PAIRS_VERSION = 1
PROMPTING_VERSION = 1
TRAINING_VERSION = 1
EXTRACTING_VERSION = 1
CLASSIFYING_VERSION = 1
TAGGING_VERSION = 1
E3C_COMMIT = RELEASE.commit

_TABLES = [
    *["scores", "comparisons", "spread", "consistency", "enforcement", "distance", "confusion"],
    *["kinds", "answers", "provenance", "corpora", "statistics", "candidates", "imports"],
    *["composition", "inverses", "classifiers"],
    *["containment", "containment_distance", "containment_comparisons"],
    *["chunks", "tuning", "training", "mentions", "end_to_end"],
]
TABLES = {name: f"results/report/{name}.csv" for name in _TABLES}


class Run:
    def __init__(self, workflow: Any, config: dict[str, object]) -> None:
        """Relative paths start at `base`, where the command was typed, not at `--directory`."""
        parent_watch.claim_jobs(workflow)
        given = handover.take(workflow.is_main_process)
        self.base = Path(given.base if given else workflow.rundir)
        with one_message():
            self.importing = Import(workflow)
            targets = _targets()
            self.from_stored = targets == [self.importing.name_of("figures")]
            """Then the rules that read a corpus, or run a model or a solver, do not exist."""
            if self.importing.is_module:  # Its rules may need any of our files.
                targets = []
            if given:
                config.clear()
                config.update(given.config)
            has_own_files = not (given or self.importing.is_module)
            files = [self.base / file for file in workflow.configfiles if has_own_files]
            self.settings = resolve(config, files)
            hosts.guard(self.settings)
            # Only the first process runs the rules that need digests.
            self.datasets = Datasets(
                self.settings, self.base, digested=not (given or self.from_stored)
            )
            self.prompting = Prompting(self.settings, self.base, checked=not given)
            missing = []
            if self.from_stored and not given:
                from tempre.pipeline.stored_results import (
                    not_stored,  # Other runs begin without pandas.
                )

                missing = not_stored(self.settings, self.prompting)
        plain = self.settings.model_dump(mode="json", exclude_unset=True)
        self.handover = given or handover.Handover(plain, str(self.base), missing, targets)
        if not given:
            self.handover.give()
        if not workflow.is_main_process:
            targets = self.handover.targets
        self.reporting = Reporting(self.settings, self.handover.missing, targets)
        self.enforcing = Enforcing(self.settings, targets)
        self.extraction = Extraction(self.settings, self.base, self.handover.missing)

    @property
    def drawn(self) -> list[str]:
        """The figures of results, and so all but those of the prompts."""
        own = self.reporting
        return own.summaries + self.extraction.figures + own.triangles + own.passages

    @property
    def figures(self) -> list[str]:
        return self.drawn + self.reporting.prompts


def _targets() -> list[str]:
    """Snakemake tells the workflow its targets only after it has read the Snakefile."""
    from snakemake.cli import get_argument_parser

    if not any("figures" in word or "results/" in word for word in sys.argv):
        return []
    return [*map(normpath, get_argument_parser().parse_known_args()[0].targets or [])]


@contextmanager
def one_message() -> Iterator[None]:
    try:
        yield
    except TempreError as error:
        raise SystemExit(error.line()) from None
