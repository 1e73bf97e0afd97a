"""The inputs and outputs of the rules that gather all systems."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from tempre.config import GOLD, Config
from tempre.config.reserved_names import DISTANCE, FIXED_BASELINES
from tempre.core.system_names import is_prompted
from tempre.core.variants import DERIVED, ENFORCED
from tempre.pipeline import paths
from tempre.pipeline.placement import any_of
from tempre.pipeline.result_files import Result, results_behind, variants

SUMMARIES = ("ranking", "consistency", "distances", "confusion", "kinds")
_TABLES = [
    *["scores", "comparisons", "spread", "consistency", "enforcement", "distance", "confusion"],
    *["kinds", "answers", "provenance", "corpora", "statistics", "candidates", "imports"],
    *["composition", "inverses", "classifiers"],
    *["containment", "containment_distance", "containment_comparisons"],
    *["chunks", "tuning", "training", "mentions", "end_to_end"],
]
TABLES = {name: paths.fill(paths.REPORT_TABLE, table=name) for name in _TABLES}


class SystemOnDataset(NamedTuple):
    dataset: str
    system: str


def files_of(entries: Iterable[SystemOnDataset], pattern: str) -> list[str]:
    return [paths.fill(pattern, **entry._asdict()) for entry in entries]


class ReportParams:
    def __init__(self, settings: Config, missing: Sequence[str], targets: Sequence[str]) -> None:
        self._settings, self._targets = settings, set(targets)
        self._reported: list[SystemOnDataset] = []
        self._baselines: list[SystemOnDataset] = []
        self._systems: list[SystemOnDataset] = []
        for dataset in settings.datasets:
            baselines = settings.baselines_of(dataset)
            for system in [*baselines, *settings.systems_of(dataset)]:
                if f"{dataset}/{system}" not in missing:
                    entry = SystemOnDataset(dataset, system)
                    self._reported.append(entry)
                    (self._baselines if system in baselines else self._systems).append(entry)

    def of_prompted(self, pattern: str) -> list[str]:
        """`pattern` for each system of the report that asks a model."""
        return files_of([each for each in self._systems if is_prompted(each.system)], pattern)

    @property
    def imports(self) -> list[str]:
        datasets = self._settings.datasets
        imported = [
            each for each in self._systems if each.system in datasets[each.dataset].predictions
        ]
        return files_of(imported, paths.IMPORT_COUNTS)

    @property
    def with_distance(self) -> str:
        """A pattern for the datasets that have the baseline `distance`."""
        settings = self._settings
        return any_of(name for name in settings.datasets if DISTANCE in settings.baselines_of(name))

    @property
    def distance_baselines(self) -> list[str]:
        entries = [each for each in self._baselines if each.system == DISTANCE]
        return files_of(entries, paths.DISTANCE_BASELINE)

    @property
    def symmetries(self) -> list[str]:
        asked_twice = []
        for each in self._systems:
            prompt = self._settings.prompt_of(each.system)
            if prompt and prompt.symmetry:
                asked_twice.append(each)
        return files_of(asked_twice, paths.SYMMETRY)

    @cached_property
    def results(self) -> list[Result]:
        """Those that the report shows."""
        results = []
        for dataset, system in self._reported:
            for pairs in self._settings.datasets[dataset].pairs:
                for variant in variants(self._settings, dataset, system):
                    results.append(Result(dataset, system, variant, pairs))
        return results

    @cached_property
    def scoring(self) -> "Scoring":
        """A run whose targets are the files of single systems must not wait for the others."""
        named, other_targets = [], set(self._targets)
        for result in self.results:
            own_files = {result.scores, result.predictions, result.path(paths.ANALYSIS)}
            if own_files & self._targets:
                named.append(result)
                other_targets -= own_files
        outside_the_config = [*results_behind(sorted(other_targets))]
        if not (named or outside_the_config) or any(map(_needs_all, self._targets)):
            named = self.results
        wanted = [*named, *outside_the_config]
        bases = [each.basis for each in wanted if each.variant in ENFORCED]
        return Scoring([*dict.fromkeys(wanted + bases)])

    @property
    def scores(self) -> list[str]:
        return [each.scores for each in self.results]

    @property
    def enforcements(self) -> list[str]:
        """The fixed baselines are enforced together in any case."""
        if not self._settings.enforce.methods:
            return []
        entries = [each for each in self._reported if each.system not in FIXED_BASELINES]
        return files_of(entries, paths.ENFORCEMENT_DONE)

    def browsed(self, wildcards: Any) -> list[str]:
        entries = [each for each in self._systems if each.dataset == wildcards.dataset]
        return files_of(entries, paths.BROWSER_DATA)

    def scored(self, wildcards: Any) -> list[tuple[str, ...]]:
        """The system, variant and pair set of each of `all_predictions`."""
        results = self._results_on(wildcards.dataset)
        return [(each.system, each.variant, each.pairs) for each in results]

    def all_predictions(self, wildcards: Any) -> list[str]:
        return [each.predictions for each in self._results_on(wildcards.dataset)]

    def enforced(self, wildcards: Any) -> list[str]:
        return [
            each.predictions
            for each in self._results_on(wildcards.dataset)
            if each.system == wildcards.system and each.variant in ENFORCED
        ]

    @property
    def summaries(self) -> list[str]:
        """The figures that the tables suffice for, as `{dataset}/{kind}/{subject}`."""
        kinds = [*SUMMARIES]
        if self._settings.enforce.methods:
            kinds.append("enforcement")
        if self._settings.systems:
            kinds.append("tokens")
        figures = []
        for name, dataset in self._settings.datasets.items():
            for pairs in dataset.pairs:
                figures += [f"{name}/{kind}/{pairs}" for kind in kinds]
        figures += [f"{name}/distance/word-order" for name in self._settings.datasets]
        return figures + files_of(self._systems, "{dataset}/distance/{system}")

    @property
    def prompts(self) -> list[str]:
        return [f"prompts/{name}" for name in self._settings.prompts_in_use]

    @property
    def passages(self) -> list[str]:
        return [f"{name}/passage/{GOLD}" for name in self.quotable]

    @property
    def triangles(self) -> list[str]:
        repaired = [each for each in self._systems if "ilp" in variants(self._settings, *each)]
        return files_of(repaired, "{dataset}/triangles/{system}")

    @property
    def quotable(self) -> list[str]:
        """The datasets that a figure may quote. Its job is never given a restricted one."""
        return [name for name, dataset in self._settings.datasets.items() if dataset.is_public]

    @property
    def examples(self) -> list[str]:
        """The files behind `triangles` and `passages`."""
        files = []
        for result in self.results:
            if result.variant == "ilp":
                files += [result.gold, result.raw, result.predictions]
        files += [paths.fill(paths.DOCUMENTS, dataset=name) for name in self.quotable]
        return [*dict.fromkeys(files)]

    def _results_on(self, dataset: str) -> list[Result]:
        return [each for each in self.results if each.dataset == dataset]


class Scoring:
    """The files of the one job that scores these results."""

    def __init__(self, results: Sequence[Result]) -> None:
        self.results = [tuple(each) for each in results]
        self.scores = [each.scores for each in results]
        self.derived = sorted({each.predictions for each in results if each.variant in DERIVED})
        read = set()
        for each in results:
            read |= {each.gold, each.asked, each.raw, *each.tables.values()}
        self.inputs = sorted(read.difference(self.derived))


def _needs_all(target: str) -> bool:
    is_a_rule = "/" not in target
    return is_a_rule or target.startswith(f"{paths.REPORT}/")


def figure_files(figures: Sequence[str], endings: Sequence[str] = ("png", "pdf")) -> list[str]:
    files = []
    for figure in figures:
        files += [f"{paths.FIGURES}/{figure}.{ending}" for ending in endings]
    return files
