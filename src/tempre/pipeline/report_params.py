"""The inputs and outputs of the rules that gather all systems."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from tempre.config import GOLD, Config
from tempre.config.reserved_names import DISTANCE, FIXED_FLOORS
from tempre.core.system_names import is_prompted
from tempre.core.variants import DERIVED, ENFORCED, Result, results_behind, variants
from tempre.pipeline.placement import any_of

FIGURES = "results/report/figures"
SUMMARIES = ("ranking", "consistency", "distances", "confusion", "kinds")


class Reporting:
    def __init__(self, settings: Config, missing: Sequence[str], targets: Sequence[str]) -> None:
        self._settings, self._targets = settings, set(targets)
        self._reported = [
            (name, system)
            for name in settings.datasets
            for system in [*settings.floors_of(name), *settings.systems_of(name)]
            if f"{name}/{system}" not in missing
        ]
        self._own = [
            (name, system)
            for name, system in self._reported
            if system not in settings.floors_of(name)
        ]

    def of_each(self, pattern: str) -> list[str]:
        """`pattern` for each dataset and each system that the report shows, but the floors."""
        return [pattern.format(dataset=name, system=system) for name, system in self._own]

    def asked(self, pattern: str) -> list[str]:
        """The same for the models' systems alone."""
        return [pattern.format(dataset=n, system=s) for n, s in self._own if is_prompted(s)]

    @property
    def imports(self) -> list[str]:
        datasets = self._settings.datasets
        return [
            f"results/{n}/imports/{s}.json" for n, s in self._own if s in datasets[n].predictions
        ]

    @property
    def with_distance(self) -> str:
        """A pattern for the datasets that have the baseline `distance`."""
        settings = self._settings
        return any_of(name for name in settings.datasets if DISTANCE in settings.floors_of(name))

    @property
    def distance_baselines(self) -> list[str]:
        floors = (each for each in self._reported if each not in self._own)
        return [
            f"results/{name}/pairs/distance.json" for name, floor in floors if floor == DISTANCE
        ]

    @property
    def symmetries(self) -> list[str]:
        prompts = ((name, system, self._settings.prompt_of(system)) for name, system in self._own)
        return [
            f"results/{n}/symmetry/{s}.json" for n, s, each in prompts if each and each.symmetry
        ]

    @cached_property
    def results(self) -> list[Result]:
        """Those that the report shows."""
        return [
            Result(name, system, variant, pairs)
            for name, system in self._reported
            for pairs in self._settings.datasets[name].pairs
            for variant in variants(self._settings, name, system)
        ]

    @cached_property
    def scoring(self) -> "Scoring":
        """A run whose targets are the files of single systems must not wait for the others."""
        targets = self._targets
        needing = {each: _targets_that_need(each) for each in self.results}
        named = [each for each, paths in needing.items() if targets & paths]
        listed = {path for paths in needing.values() for path in paths}
        unlisted = [*results_behind(sorted(targets - listed))]
        needs_all = not (named or unlisted) or any(map(_needs_all, targets))
        wanted = [*(self.results if needs_all else named), *unlisted]
        bases = [each.basis for each in wanted if each.variant in ENFORCED]
        return Scoring([*dict.fromkeys(wanted + bases)])

    @property
    def scores(self) -> list[str]:
        return [each.scores for each in self.results]

    @property
    def enforcements(self) -> list[str]:
        """The fixed floors are enforced together in any case."""
        systems = [each for each in self._reported if each[1] not in FIXED_FLOORS]
        done = [f"results/{name}/enforcement/{system}/done" for name, system in systems]
        return done if self._settings.enforce.methods else []

    def browsed(self, wildcards: Any) -> list[str]:
        return [f"results/{n}/errors/systems/{s}" for n, s in self._own if n == wildcards.dataset]

    def scored(self, wildcards: Any) -> list[tuple[str, ...]]:
        """The system, variant and pair set of each of `all_predictions`."""
        return [each[1:] for each in self.results if each.dataset == wildcards.dataset]

    def all_predictions(self, wildcards: Any) -> list[str]:
        return [each.predictions for each in self.results if each.dataset == wildcards.dataset]

    def enforced(self, wildcards: Any) -> list[str]:
        own = (each for each in self.results if each[:2] == (wildcards.dataset, wildcards.system))
        return [each.predictions for each in own if each.variant in ENFORCED]

    @property
    def summaries(self) -> list[str]:
        """The figures that the tables suffice for, as `{dataset}/{kind}/{subject}`."""
        kinds = [*SUMMARIES, *["enforcement"] * bool(self._settings.enforce.methods)]
        kinds += ["tokens"] * bool(self._settings.systems)
        datasets = self._settings.datasets
        return [
            *(
                f"{n}/{kind}/{pairs}"
                for n in datasets
                for pairs in datasets[n].pairs
                for kind in kinds
            ),
            *(f"{name}/distance/word-order" for name in datasets),
            *self.of_each("{dataset}/distance/{system}"),
        ]

    @property
    def prompts(self) -> list[str]:
        return [f"prompts/{name}" for name in self._settings.prompts_in_use]

    @property
    def passages(self) -> list[str]:
        return [f"{name}/passage/{GOLD}" for name in self.quotable]

    @property
    def triangles(self) -> list[str]:
        return [
            f"{name}/triangles/{system}"
            for name, system in self._own
            if "ilp" in variants(self._settings, name, system)
        ]

    @property
    def quotable(self) -> list[str]:
        """The datasets that a figure may quote. Its job is never given a restricted one."""
        return [name for name, dataset in self._settings.datasets.items() if dataset.is_public]

    @property
    def examples(self) -> list[str]:
        """The files behind `triangles` and `passages`."""
        repaired = [each for each in self.results if each.variant == "ilp"]
        tables = {path: None for e in repaired for path in (e.gold, e.raw, e.predictions)}
        return [*tables, *(f"results/{name}/documents.jsonl" for name in self.quotable)]


class Scoring:
    """The files of the one job that scores these results."""

    def __init__(self, results: Sequence[Result]) -> None:
        self.results = [tuple(each) for each in results]
        self.scores = [each.scores for each in results]
        self.derived = sorted({each.predictions for each in results if each.variant in DERIVED})
        read = {path for e in results for path in (e.gold, e.asked, e.raw, *e.tables.values())}
        self.inputs = sorted(read.difference(self.derived))


def _targets_that_need(result: Result) -> set[str]:
    return {result.scores, result.predictions, f"results/{result.dataset}/analysis.json"}


def _needs_all(target: str) -> bool:
    is_a_rule = "/" not in target
    return is_a_rule or target.startswith("results/report/")


def files(figures: Sequence[str], kinds: Sequence[str] = ("png", "pdf")) -> list[str]:
    return [f"{FIGURES}/{figure}.{kind}" for figure in figures for kind in kinds]
