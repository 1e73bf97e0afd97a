"""The outputs and `params` of the rules that enforce. One job runs all methods of the run."""

from collections.abc import Sequence
from itertools import product
from typing import Any, get_args

from tempre.config import Config
from tempre.core.variants import ENDINGS, ENFORCED, Method
from tempre.pipeline import paths
from tempre.pipeline.result_files import results_behind

OUTPUTS = {
    "predictions": paths.PREDICTIONS,
    "labellings": paths.LABELLINGS,
    "solves": paths.SOLVES,
}


class EnforceParams:
    endings = f"(?:{'|'.join(ENDINGS.values())})"
    """A pattern for the wildcard `weights`."""

    def __init__(self, settings: Config, targets: Sequence[str]) -> None:
        self._settings = settings
        variants = (each.variant for each in results_behind(targets))
        named = [ENFORCED[each].method for each in variants if each in ENFORCED]
        methods = dict.fromkeys([*settings.enforce.methods, *named])
        # A rule needs outputs, also where the run has no use for it.
        self._methods = [*methods] or [*get_args(Method)]

    def outputs(self, systems: Sequence[str], ending: str = "") -> dict[str, list[str]]:
        """In the order of the systems, and for each in that of `variants`."""
        outputs: dict[str, list[str]] = {name: [] for name in OUTPUTS}
        for system, method in product(systems, self._methods):
            for name, pattern in OUTPUTS.items():
                outputs[name].append(paths.fill(pattern, system=system, variant=method + ending))
        return outputs

    def variants(self, wildcards: Any) -> list[str]:
        return [method + wildcards.get("weights", "") for method in self._methods]

    def settings(self, wildcards: Any) -> dict[str, object]:
        """Without the keys that cannot change these variants."""
        without_effect = {"methods", "weights", "threads"}
        if self._methods == ["unique"]:
            without_effect |= {"solver", "time_limit"}
        if wildcards.get("weights"):
            without_effect |= {"predicted_score", "other_score"}
            if not self._settings.is_vote(wildcards.get("system", "")):
                without_effect.add("seeds")
        return self._settings.enforce.model_dump(exclude=without_effect)

    def minutes(self, wildcards: Any, input: Any, attempt: int) -> int:
        of_a_system = sum(10 if method == "unique" else 120 for method in self._methods)
        return attempt * len(input.raw) * of_a_system
