"""Checking that the section `report` names only what the run has."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from tempre.config import Config
from tempre.config.reserved_names import NEAREST_TIME
from tempre.config.systems import System
from tempre.core.system_names import model_and_prompt
from tempre.errors import TempreError
from tempre.util.validation import unknown_word


def check_report(config: Config, systems: Sequence[System]) -> None:
    """Refuse a name that is unknown or ambiguous, and a comparison that cannot be tested."""
    report, names = config.report, [*dict.fromkeys(each.name for each in systems)]
    parts = [part for name in names for part in model_and_prompt(name) if part]
    nameable = dict.fromkeys([*config.datasets, *names, *parts, NEAREST_TIME])
    _require_known("names", report.names, nameable)
    _require_known("systems", report.systems or [], names)
    for group in (config.datasets, names):
        for shown, count in Counter(map(report.display, group)).items():
            if count > 1:
                raise TempreError(f"report.names: '{shown}' would stand for {count} things")
    _check_comparisons(config, systems)


def _check_comparisons(config: Config, systems: Sequence[System]) -> None:
    """Refuse a planned comparison that is repeated, or that no dataset can test."""
    names = dict.fromkeys([*(each.name for each in systems), NEAREST_TIME])
    baselines = {NEAREST_TIME, *(each.name for each in systems if each.source == "baseline")}
    scored = {(dataset, "links", NEAREST_TIME, "raw") for dataset in config.datasets}
    for each in systems:
        for variant in each.variants(config.enforce) or ["raw"]:
            scored.add((each.dataset, each.task, each.name, variant))
    tests = [(dataset, task) for dataset in config.datasets for task in ("pairs", "links")]
    seen = set()
    for given, both in zip(config.report.comparisons, config.report.planned, strict=True):
        place = f"report.comparisons: [{', '.join(given)}]"
        _require_known("comparisons", [system for system, _ in both], names)
        for system, variant in both:
            variants = sorted({own for *_, name, own in scored if name == system})
            if variant not in variants:
                raise TempreError(f"{place}: {unknown_word('variant', variant, variants)}")
        if all(system in baselines for system, _ in both):
            raise TempreError(f"{place} has two baselines, which are not tested against each other")
        if both[0] == both[1] or frozenset(both) in seen:
            raise TempreError(f"{place} repeats a system or an earlier comparison; remove it")
        if not any(all((*test, *each) in scored for each in both) for test in tests):
            raise TempreError(
                f"{place}: no dataset has both as systems that order pairs, or both as systems "
                "that find CONTAINS links"
            )
        seen.add(frozenset(both))


def _require_known(key: str, given: Iterable[str], known: Collection[str]) -> None:
    """Refuse a name under a key of `report` that the run does not have."""
    for name in given:
        if name not in known:
            raise TempreError(f"report.{key}: {unknown_word('name', name, known)}")
