"""The files that a report reads and writes. The Snakefile loads this, so it imports no pandas."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tempre.config import GOLD, Config
from tempre.config.reserved_names import DISTANCE, FIXED_BASELINES
from tempre.config.systems import System
from tempre.core.system_names import model_and_prompt
from tempre.core.variants import BOTH_DIRECTIONS, DERIVED, ENFORCED
from tempre.pipeline import paths

_TABLES = [
    *["scores", "comparisons", "spread", "consistency", "enforcement", "distance", "confusion"],
    *["kinds", "answers", "provenance", "corpora", "statistics", "candidates", "imports"],
    *["composition", "inverses", "classifiers", "shared_notes", "labels"],
    *["containment", "containment_distance", "containment_comparisons"],
    *["chunks", "tuning", "training", "mentions", "end_to_end"],
    *["seeds", "learning_curve", "ensembles"],
]
TABLES = {name: paths.fill(paths.REPORT_TABLE, table=name) for name in _TABLES}
SUMMARIES = ("ranking", "macro-f1", "strict-f1", "consistency", "distances", "confusion", "kinds")
DATASET_FACTS = {
    "corpora": paths.CORPUS_COUNTS,
    "reach": paths.REACH,
    "gold": paths.GOLD_SCORES,
    "nearest_times": paths.NEAREST_TIME_SCORES,
}
TRAINED_FACTS = {
    "pairs": {"classifiers": paths.CLASSIFIER_RECORD},
    "links": {"links": paths.CONTAINMENT_SCORES, "oracles": paths.ORACLE},
    "mentions": {"taggers": paths.TAGGER_SCORES},
}


class Result(NamedTuple):
    """One variant of a system on one pair set."""

    dataset: str
    system: str
    variant: str
    pairs: str

    @property
    def predictions(self) -> str:
        """Return the path of its predictions.

        Answers serve all pair sets. What is derived from a whole set has a file for each.
        """
        if self.variant in ("raw", "fallback", BOTH_DIRECTIONS):
            return paths.fill(paths.PREDICTIONS, **self._asdict(), on="")
        return self.path(paths.PREDICTIONS)

    @property
    def tables(self) -> dict[str, str]:
        """Return the files that its scores are made from."""
        files = {"gold": self.path(paths.GOLD_TABLE), "asked": self.path(paths.ASKED_TABLE)}
        files["predictions"] = self.predictions
        if self.variant in ENFORCED:
            files["before"] = self._replace(variant=ENFORCED[self.variant].basis).predictions
            files |= {"labellings": self.path(paths.LABELLINGS), "solves": self.path(paths.SOLVES)}
        return files

    def path(self, pattern: str) -> str:
        """Fill a path's pattern with this dataset, system, variant and pair set."""
        on = "" if self.pairs == "gold" else f".{self.pairs}"
        return paths.fill(pattern, **self._asdict(), on=on)


def facts_of(system: System) -> dict[str, str]:
    """Return a system's JSON files, by the names under which the report's tables take them."""
    patterns = {}
    if system.source == "prompted":
        patterns = {"answers": paths.ANSWER_COUNTS, "provenance": paths.PROVENANCE}
        if system.prompt and system.prompt.symmetry:
            patterns["symmetries"] = paths.SYMMETRY
    elif system.source == "trained":
        shared = {"chosen": paths.CHOSEN_SETTINGS, "note_counts": paths.NOTE_COUNTS}
        patterns = TRAINED_FACTS[system.task] | shared
        if system.has_repeats:
            patterns["repeats"] = paths.REPEAT_SCORES
    elif system.source == "ensemble":
        patterns = {"ensembles": paths.ENSEMBLE_RECORD}
    elif system.source == "imported":
        is_trained_task = system.task != "pairs"
        patterns = {"imports": paths.TRAINED_IMPORT if is_trained_task else paths.IMPORT_COUNTS}
    elif system.name == DISTANCE:
        patterns = {"baselines": paths.DISTANCE_BASELINE}
    return {name: file_of(system, pattern) for name, pattern in patterns.items()}


def file_of(system: System, pattern: str) -> str:
    """Fill a path's pattern with a system's dataset and name."""
    return paths.fill(pattern, dataset=system.dataset, system=system.name)


class Contents:
    """The files that a report on these systems reads and writes. Each dataset has baselines."""

    def __init__(self, config: Config, systems: Sequence[System]) -> None:
        self.config, self.systems = config, systems
        self.datasets = [*dict.fromkeys(each.dataset for each in systems)]
        self.results = [result for each in systems for result in self.results_of(each)]

    def results_of(self, system: System) -> Iterator[Result]:
        """Yield each variant of a system on each pair set of its dataset."""
        for pairs in self.config.datasets[system.dataset].pairs:
            for variant in system.variants(self.config.enforce):
                yield Result(system.dataset, system.name, variant, pairs)

    def files_of(self, system: System) -> list[str]:
        """Return what the report reads of a system, with what it needs of the dataset."""
        shared = [paths.DOCUMENTS, *DATASET_FACTS.values()]
        files = [*(file_of(system, pattern) for pattern in shared), *facts_of(system).values()]
        results = list(self.results_of(system))
        derived = {each.predictions for each in results if each.variant in DERIVED}
        for result in results:
            files += [file for file in result.tables.values() if file not in derived]
        return files

    @property
    def inputs(self) -> list[str]:
        """Return every file that the report reads, each once."""
        return [*{file: None for system in self.systems for file in self.files_of(system)}]

    @property
    def derived(self) -> list[str]:
        """Return the files of the variants that the report itself derives from the answers."""
        return [*{each.predictions: None for each in self.results if each.variant in DERIVED}]

    def of_compared(self, pattern: str, dataset: str | None = None) -> list[str]:
        """Return a file for each system that answers pairs and is no baseline."""
        return [file_of(each, pattern) for each in self._compared(dataset)]

    def exported(self, system: System) -> dict[str, str | list[str]]:
        """Return the files that a system's export is made from."""
        files: dict[str, str | list[str]] = {**facts_of(system)}
        if system.task == "pairs":
            files["predictions"] = file_of(system, paths.RAW_PREDICTIONS)
        elif system.source == "trained" and system.task == "links":
            seeds = range(self.config.supervised[system.name].seeds)
            links = file_of(system, paths.CONTAINMENT_LINKS)
            files["seeds"] = [paths.fill(links, seed=seed) for seed in seeds]
        elif system.source == "trained":
            files["tagged"] = file_of(system, paths.TAGGED_NOTES)
            files["ordered"] = file_of(system, paths.TAGGER_ORDERINGS)
        return files

    def enforced(self, dataset: str, system: str) -> list[str]:
        """Return the files of a system's enforced predictions."""
        own = (each for each in self.results if (each.dataset, each.system) == (dataset, system))
        return [each.predictions for each in own if each.variant in ENFORCED]

    @property
    def enforcements(self) -> list[str]:
        """Return the files that mark the end of each system's enforcement.

        The fixed baselines have none, since they share one job.
        """
        enforced = (each for each in self.results if each.variant in ENFORCED)
        alone = (each for each in enforced if each.system not in FIXED_BASELINES)
        return [*{each.path(paths.ENFORCEMENT_DONE): None for each in alone}]

    @property
    def prompts(self) -> list[str]:
        """Return the names of the prompts that the systems use."""
        prompted = (each.name for each in self.systems if each.source == "prompted")
        return [*dict.fromkeys(model_and_prompt(name)[1] for name in prompted)]

    def figures(self, quotable: Sequence[str]) -> list[str]:
        """Return the figures' names. Only the `quotable` datasets have a passage."""
        figures = []
        for name in self.datasets:
            figures += [f"{name}/{figure}" for figure in self._figures_of(name)]
        figures += [f"{name}/passage/{GOLD}" for name in quotable]
        return figures + [f"prompts/{name}" for name in self.prompts]

    def _figures_of(self, dataset: str) -> Iterator[str]:
        """Yield the name of each figure about one dataset."""
        compared, kinds = self._compared(dataset), [*SUMMARIES]
        if self.config.enforce.methods:
            kinds.append("enforcement")
        if any(each.prompt for each in compared):
            kinds.append("tokens")
        if any(each.has_curve for each in compared):
            kinds.append("learning-curve")
        for pairs in self.config.datasets[dataset].pairs:
            yield from (f"{kind}/{pairs}" for kind in kinds)
        yield "distance/word-order"
        for system in compared:
            yield f"distance/{system.name}"
            if "ilp" in system.variants(self.config.enforce):
                yield f"triangles/{system.name}"
        if any(each.task == "links" and each.dataset == dataset for each in self.systems):
            yield from ("containment/chunk-size", "containment/distance")

    def _compared(self, dataset: str | None) -> list[System]:
        """Return the systems that answer pairs and are no baselines, of one dataset or all."""
        own = (each for each in self.systems if dataset in (None, each.dataset))
        return [each for each in own if each.task == "pairs" and each.source != "baseline"]


def figure_files(figures: Sequence[str], ending: str) -> list[str]:
    """Return the paths of these figures, with a file ending such as `png`."""
    return [f"{paths.FIGURES}/{figure}.{ending}" for figure in figures]


def figure_for_paper(figure: str) -> str:
    """Return the path of a figure's copy within the paper's folder, without its ending."""
    return f"{figure.partition('/')[0]}/{figure.replace('/', '-')}"
