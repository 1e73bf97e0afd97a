"""The sections of the page. The navigation lists the same ones, so it cannot lack any."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tempre.config.systems import System
from tempre.report.page.rows import containment_facts, pair_set_rows, system_facts, tagger_facts
from tempre.report.page.verdicts import enforcement_verdict, verdicts
from tempre.report.row_selection import PAIR_SET_TITLES, Row, Tables, by_pair_set
from tempre.report.score_warnings import warnings


class PairSet(NamedTuple):
    """The tables, rows and verdict that the page shows for one pair set."""

    name: str
    title: str
    tables: Tables
    rows: dict[str, list[Row]]
    enforcement_verdict: str


class Section(NamedTuple):
    """One section of the page, with the template that renders it."""

    anchor: str
    title: str
    template: str
    pair_set: PairSet | None = None


class DatasetPart:
    """All that the page says of one dataset."""

    def __init__(self, name: str, tables: Tables, systems: Sequence[System]) -> None:
        self.name, self.tables = name, tables
        (self.corpus,) = tables["corpora"].to_dict("records")
        self.verdicts, self.warnings = [*verdicts(tables)], [*warnings(tables)]
        self.pair_sets = [self._pair_set(*each) for each in by_pair_set(tables).items()]
        own = {each.name: each for each in systems if each.dataset == name}
        self.systems = {
            "pairs": system_facts(tables, own),
            "containment": containment_facts(tables),
            "mentions": tagger_facts(tables),
        }
        """By task, since two tasks may each have a system of one name."""
        for of_task in self.systems.values():
            for system, facts in of_task.items():
                facts["is_imported"] = system in own and own[system].source == "imported"
        self.sections = [*self._sections()]

    def rows(self, table: str) -> list[Row]:
        """Return the dataset's rows in one of the report's tables."""
        return self.tables[table].to_dict("records")

    def _pair_set(self, name: str, tables: Tables) -> PairSet:
        rows = pair_set_rows(tables)
        verdict = enforcement_verdict(tables, self.corpus["documents"])
        return PairSet(name, PAIR_SET_TITLES[name], tables, rows, verdict)

    def _sections(self) -> Iterator[Section]:
        """Yield the dataset's sections in order, without those that would be empty."""
        yield self._section("systems", "The systems")
        yield from self._for_each_pair_set("ranking", "Ranking")
        yield from self._for_each_pair_set("consistency", "Consistency")
        if len(self.tables["enforcement"]):
            yield from self._for_each_pair_set("enforcement", "Enforcement")
        yield from self._for_each_pair_set("distance", "Distance")
        yield from self._for_each_pair_set("errors", "Errors")
        if any(facts["role"] != "baseline" for facts in self.systems["pairs"].values()):
            yield self._section("browser", "The error browser")
        for template, title, table in (
            ("answers", "Answers", "answers"),
            ("cost", "Cost", "provenance"),
            ("classifiers", "Trained classifiers", "classifiers"),
            ("containment", "CONTAINS extraction", "training"),
            ("mentions", "Finding events and times", "mentions"),
            ("end_to_end", "From plain text to relations", "end_to_end"),
            ("seeds", "Seeds", "seeds"),
            ("learning_curve", "Learning curves", "learning_curve"),
            ("corpus", "The corpus", "corpora"),
            ("candidates", "What the pair sets reach", "candidates"),
            ("imports", "Predictions from files", "imports"),
            ("provenance", "Provenance", "provenance"),
        ):
            if len(self.tables[table]):
                yield self._section(template, title)

    def _section(self, template: str, title: str) -> Section:
        return Section(f"{self.name}/{template}", title, template)

    def _for_each_pair_set(self, template: str, title: str) -> Iterator[Section]:
        """Yield a section of this template for each pair set."""
        for each in self.pair_sets:
            anchor = f"{self.name}/{template}/{each.name}"
            yield Section(anchor, f"{title} on {each.title}", template, each)
