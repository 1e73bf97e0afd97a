"""How much of a config the stored results cover, for a report made from them alone."""

from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path
from types import SimpleNamespace

from tempre.config import Config, Supervised
from tempre.config.reserved_names import DISTANCE, FIXED_BASELINES
from tempre.core.tables import read_table, scheme_of
from tempre.core.variants import ENFORCED
from tempre.errors import TempreError
from tempre.pipeline import paths
from tempre.pipeline.prompt_params import PromptParams
from tempre.pipeline.result_files import Result, variants
from tempre.util.files import read_json
from tempre.zeroshot.prompt_inputs import read_prompt_inputs
from tempre.zeroshot.provenance import digest_prompt


def not_stored(settings: Config, prompting: PromptParams) -> list[str]:
    """The `{dataset}/{system}` for which a model, a solver or a user's file is still needed."""
    missing = []
    for dataset in settings.datasets:
        if lack := _lacking(settings, dataset):
            raise TempreError(f"{Path.cwd()} has no results for {lack}; run without 'figures'")
        learned = [name for name in settings.baselines_of(dataset) if name == DISTANCE]
        for system in [*learned, *settings.systems_of(dataset)]:
            is_whole = _exist(_files_of_pairs(settings, dataset, system), dataset, system)
            if not (is_whole and _has_the_same_prompt(settings, dataset, system, prompting)):
                missing.append(f"{dataset}/{system}")
        for system, trained in settings.trained_on(dataset).items():
            if not _exist(_files_of_other_tasks(trained), dataset, system):
                missing.append(f"{dataset}/{system}")
    return missing


def _exist(patterns: Iterable[str], dataset: str, system: str) -> bool:
    files = (paths.fill(pattern, dataset=dataset, system=system) for pattern in patterns)
    return all(Path(file).exists() for file in files)


def _lacking(settings: Config, dataset: str) -> str | None:
    """What no system can be reported without."""
    asked = Path(paths.fill(paths.ASKED_TABLE, dataset=dataset))
    if not asked.exists():
        return f"'{dataset}'"
    stored = set(read_table(asked, ["sets"])["sets"].explode())
    for pairs in settings.datasets[dataset].pairs:
        if pairs not in stored:
            return f"the pair set '{pairs}' of '{dataset}'"
        for baseline, method in product(FIXED_BASELINES, settings.enforce.methods):
            if not Path(Result(dataset, baseline, method, pairs).predictions).exists():
                return f"the method '{method}' on '{dataset}'"
    return None


def _files_of_pairs(settings: Config, dataset: str, system: str) -> Iterator[str]:
    """What the report needs of a system that answers pairs."""
    pair_sets = settings.datasets[dataset].pairs
    for variant, pairs in product(variants(settings, dataset, system), pair_sets):
        if variant == "raw" or variant in ENFORCED:
            yield Result(dataset, system, variant, pairs).predictions
    if prompt := settings.prompt_of(system):
        yield from (paths.ANSWER_COUNTS, paths.PROVENANCE)
        if prompt.symmetry:
            yield paths.SYMMETRY
    elif system in settings.classifiers_of(dataset):
        yield paths.CLASSIFIER_RECORD
    elif system in settings.datasets[dataset].predictions:
        yield paths.IMPORT_COUNTS


def _files_of_other_tasks(trained: Supervised) -> Iterator[str]:
    if trained.finds_mentions:
        yield paths.TAGGER_SCORES
    elif trained.finds_contains:
        yield paths.ORACLE
        for seed in range(trained.seeds):
            yield paths.fill(paths.CONTAINMENT_LINKS, seed=seed)


def _has_the_same_prompt(
    settings: Config, dataset: str, system: str, prompting: PromptParams
) -> bool:
    """The report draws the config's prompt, which must not stand beside another's scores."""
    if not (prompt := settings.prompt_of(system)):
        return True
    wildcards = SimpleNamespace(dataset=dataset, system=system)
    input_files = prompting.prompt_inputs_of_system(wildcards)
    if not all(Path(file).exists() for file in input_files):
        return False
    if read_prompt_inputs(input_files).template != prompting.template_of_system(wildcards):
        return False
    scheme = scheme_of(read_table(paths.fill(paths.ASKED_TABLE, dataset=dataset)))
    provenance = read_json(paths.fill(paths.PROVENANCE, dataset=dataset, system=system))
    return bool(provenance["prompt_digest"] == digest_prompt(prompt, input_files, scheme))
