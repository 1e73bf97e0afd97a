"""The outputs and `params` of the rules that enforce. One job runs all methods of the run."""

from collections.abc import Sequence
from typing import Any, get_args

from tempre.config import Config, Method
from tempre.core.variants import ENDINGS, ENFORCED, results_behind


class Enforcing:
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
        names = [
            f"{system}/{method}{ending}{{on}}" for system in systems for method in self._methods
        ]
        folders = [f"results/{{dataset}}/enforcement/{name}" for name in names]
        return {
            "predictions": [f"results/{{dataset}}/predictions/{name}.parquet" for name in names],
            "labellings": [f"{folder}/labellings.parquet" for folder in folders],
            "solves": [f"{folder}/solves.parquet" for folder in folders],
        }

    def variants(self, wildcards: Any) -> list[str]:
        return [method + wildcards.get("weights", "") for method in self._methods]

    def settings(self, wildcards: Any) -> dict[str, object]:
        """Only those that can change these variants."""
        keys = set() if self._methods == ["unique"] else {"solver", "time_limit"}
        if not wildcards.get("weights"):
            keys |= {"seeds", "predicted_score", "other_score"}
        if self._settings.is_vote(wildcards.get("system", "")):
            keys.add("seeds")
        return self._settings.enforce.model_dump(include=keys)

    def minutes(self, wildcards: Any, input: Any, attempt: int) -> int:
        of_a_system = sum(10 if method == "unique" else 120 for method in self._methods)
        return attempt * len(input.raw) * of_a_system
