"""The inputs and `params` of the rules.

A rule runs again when its `params` change. Cheap stages list a digest of their code. Prompting,
training and the stages before them have a version instead, raised only when results would change.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tempre.backends import hosts
from tempre.corpora.e3c_download import RELEASE
from tempre.errors import TempreError
from tempre.variants import ENFORCED, predictions_file
from tempre.workflow import handover, parent
from tempre.workflow.datasets import Datasets
from tempre.workflow.extraction import Extraction
from tempre.workflow.prompting import Prompting
from tempre.workflow.reporting import Reporting
from tempre.workflow.settings import resolve

CORPUS_VERSION = 2
PAIRS_VERSION = 1
PROMPTING_VERSION = 1
TRAINING_VERSION = 1
EXTRACTING_VERSION = 1
CLASSIFYING_VERSION = 1
E3C_COMMIT = RELEASE.commit

TABLES = [
    *["scores", "comparisons", "spread", "consistency", "enforcement", "distance", "confusion"],
    *["kinds", "answers", "provenance", "corpora", "statistics", "candidates", "imports"],
    *["composition", "inverses", "classifiers"],
]


class Run:
    def __init__(self, workflow: Any, config: dict[str, object]) -> None:
        """Relative paths start at `base`, where the command was typed, not at `--directory`."""
        parent.claim_jobs(workflow)
        given = handover.take(workflow.is_main_process)
        self.base = Path(given.base if given else workflow.rundir)
        self.from_stored = _is_the_only_target("figures")
        """Then the rules that read a corpus, or run a model or a solver, do not exist."""
        with one_message():
            if given:
                config.clear()
                config.update(given.config)
            files = [] if given else [self.base / file for file in workflow.configfiles]
            self.settings = resolve(config, files)
            hosts.guard(self.settings)
            # Only the first process runs the rules that need digests.
            self.datasets = Datasets(
                self.settings, self.base, digested=not (given or self.from_stored)
            )
            self.prompting = Prompting(self.settings, self.base, checked=not given)
            missing = []
            if self.from_stored and not given:
                from tempre.workflow.stored import not_stored  # Other runs begin without pandas.

                missing = not_stored(self.settings, self.prompting)
        plain = self.settings.model_dump(mode="json", exclude_unset=True)
        self.handover = given or handover.Handover(plain, str(self.base), missing)
        if not given:
            self.handover.give()
        self.reporting = Reporting(self.settings, self.handover.missing)
        self.extraction = Extraction(self.settings, self.base, self.handover.missing)

    @property
    def summaries(self) -> list[str]:
        return self.reporting.summaries + self.extraction.figures

    @property
    def figures(self) -> list[str]:
        own = self.reporting
        return self.summaries + own.triangles + own.passages + own.prompts

    def predictions(self, wildcards: Any) -> str:
        return _predictions(wildcards, wildcards.variant)

    def basis(self, wildcards: Any) -> str:
        return _predictions(wildcards, ENFORCED[wildcards.variant].basis)

    def enforcing(self, wildcards: Any) -> dict[str, object]:
        """Only the settings that can change this variant."""
        variant = ENFORCED[wildcards.variant]
        keys = set() if variant.method == "unique" else {"solver", "time_limit"}
        if variant.weights == "answers":
            keys |= {"seeds", "predicted_score", "other_score"}
        if self.settings.is_vote(wildcards.system):
            keys.add("seeds")
        return self.settings.enforce.model_dump(include=keys)


def _is_the_only_target(rule: str) -> bool:
    """Snakemake tells the workflow its targets only after it has read the Snakefile."""
    from snakemake.cli import get_argument_parser

    return rule in sys.argv and get_argument_parser().parse_known_args()[0].targets == [rule]


def _predictions(wildcards: Any, variant: str) -> str:
    return predictions_file(wildcards.dataset, wildcards.system, variant, wildcards.on)


@contextmanager
def one_message() -> Iterator[None]:
    try:
        yield
    except TempreError as error:
        raise SystemExit(error.line()) from None
