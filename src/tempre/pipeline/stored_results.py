"""How much of a config the stored results cover, for a report made from them alone."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from types import SimpleNamespace

from tempre.config import Config
from tempre.config.reserved_names import DISTANCE, FIXED_FLOORS
from tempre.core.tables import read_table, scheme_of
from tempre.core.variants import ENFORCED, predictions_file, suffix, variants
from tempre.errors import TempreError
from tempre.pipeline.prompt_params import Prompting
from tempre.util.files import read_json
from tempre.zeroshot.prompt_files import read_material
from tempre.zeroshot.provenance import digest_prompt


def not_stored(settings: Config, prompting: Prompting) -> list[str]:
    """The `{dataset}/{system}` for which a model, a solver or a user's file is still needed."""
    missing = []
    for name in settings.datasets:
        if lack := _lacking(settings, name):
            raise TempreError(f"{Path.cwd()} has no results for {lack}; run without 'figures'")
        learned = [floor for floor in settings.floors_of(name) if floor == DISTANCE]
        for system in [*learned, *settings.systems_of(name)]:
            is_whole = all(map(Path.exists, _needed(settings, name, system)))
            if not (is_whole and _has_the_same_prompt(settings, name, system, prompting)):
                missing.append(f"{name}/{system}")
        for system, each in settings.trained_on(name).items():
            if each.answers_pairs:
                continue
            folder = Path(f"results/{name}/supervised/{system}")
            needed = ["oracle.json", *(f"seed-{n}/links.parquet" for n in range(each.seeds))]
            if each.finds_mentions:
                needed = ["mentions.json"]
            missing += [f"{name}/{system}"] * (not all((folder / f).exists() for f in needed))
    return missing


def _lacking(settings: Config, name: str) -> str | None:
    """What no system can be reported without."""
    if not (asked := Path(f"results/{name}/pairs/asked.parquet")).exists():
        return f"'{name}'"
    stored = {each for sets in read_table(asked, ["sets"])["sets"] for each in sets}
    for pairs in settings.datasets[name].pairs:
        if pairs not in stored:
            return f"the pair set '{pairs}' of '{name}'"
        for floor, method in product(FIXED_FLOORS, settings.enforce.methods):
            if not Path(predictions_file(name, floor, method, suffix(pairs))).exists():
                return f"the method '{method}' on '{name}'"
    return None


def _needed(settings: Config, name: str, system: str) -> Iterator[Path]:
    for variant, pairs in product(variants(settings, name, system), settings.datasets[name].pairs):
        if variant == "raw" or variant in ENFORCED:
            yield Path(predictions_file(name, system, variant, suffix(pairs)))
    if prompt := settings.prompt_of(system):
        records = ["answers", "provenance", *["symmetry"] * prompt.symmetry]
        yield from (Path(f"results/{name}/{record}/{system}.json") for record in records)
    elif system in settings.classifiers_of(name):
        yield Path(f"results/{name}/supervised/{system}/classifier.json")
    elif system in settings.datasets[name].predictions:
        yield Path(f"results/{name}/imports/{system}.json")


def _has_the_same_prompt(settings: Config, name: str, system: str, prompting: Prompting) -> bool:
    """The report draws the config's prompt, which must not stand beside another's scores."""
    if not (prompt := settings.prompt_of(system)):
        return True
    names = SimpleNamespace(dataset=name, system=system)
    material = prompting.material_of_system(names)
    scheme = scheme_of(read_table(f"results/{name}/pairs/asked.parquet"))
    return (
        all(Path(file).exists() for file in material)
        and read_material(material).template == prompting.template_of_system(names)
        and read_json(f"results/{name}/provenance/{system}.json")["prompt_digest"]
        == digest_prompt(prompt, material, scheme)
    )
