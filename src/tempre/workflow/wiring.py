"""The inputs and `params` of the rules.

A rule runs again when its `params` change. Cheap stages list a digest of their code. Prompting,
training and the stages before them have a version instead, raised only when results would change.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tempre import bundle
from tempre.backends import hosts, weights
from tempre.config import FLOORS, GOLD
from tempre.corpora.e3c_download import RELEASE
from tempre.digests import digest_files
from tempre.errors import TempreError
from tempre.variants import ENFORCED, suffix, variants
from tempre.workflow import handover
from tempre.workflow.datasets import Datasets
from tempre.workflow.extraction import Extraction
from tempre.workflow.settings import resolve
from tempre.zeroshot.shards import SPLIT_VERSION
from tempre.zeroshot.strategies import digest_templates

CORPUS_VERSION = 2
PAIRS_VERSION = 1
PROMPTING_VERSION = 1
TRAINING_VERSION = 1
EXTRACTING_VERSION = 1
E3C_COMMIT = RELEASE.commit


# Named one by one, so that a change to `tempre enforce` does not repeat hours of solving.
SEARCH = [
    "relations.py",
    "enforce/solvers/*.py",
    *(
        f"enforce/{name}.py"
        for name in ("annealing", "documents", "graph", "orders", "programme", "search", "systems")
    ),
]


SCORING = ["evaluation/*.py", "relations.py"]


def code(*patterns: str) -> str:
    return digest_files(path for pattern in patterns for path in bundle.PACKAGE.glob(pattern))


class Run:
    def __init__(self, workflow: Any, config: dict[str, object]) -> None:
        """Relative paths start at `base`, where the command was typed, not at `--directory`."""
        given = handover.take(workflow.is_main_process)
        self.base = Path(given.base if given else workflow.rundir)
        with one_message():
            if given:
                config.clear()
                config.update(given.config)
            files = [] if given else [self.base / file for file in workflow.configfiles]
            self.settings = resolve(config, files)
            hosts.guard(self.settings)
            # Only the first process runs the rules that need digests.
            self.datasets = Datasets(self.settings, self.base, digested=not given)
        plain = self.settings.model_dump(mode="json", exclude_unset=True)
        self.handover = given or handover.Handover(plain, str(self.base))
        if not given:
            self.handover.give()
        self.extraction = Extraction(self.settings, self.base, self.handover.missing)

    def asked(self, pattern: str) -> list[str]:
        """`pattern` for each dataset and each model's system that the report shows."""
        return [pattern.format(dataset=n, system=s) for n, s in self._reported() if "+" in s]

    @property
    def imports(self) -> list[str]:
        return [
            f"results/{name}/imports/{system}.json"
            for name, system in self._reported()
            if system in self.settings.datasets[name].predictions
        ]

    @property
    def scores(self) -> list[str]:
        return [
            f"results/{name}/scores/{system}/{variant}{on}.json"
            for name, system in self._reported()
            for on in self._suffixes(name)
            for variant in variants(self.settings, system)
        ]

    @property
    def enforcements(self) -> list[str]:
        return [
            f"results/{name}/enforcement/{system}/done"
            for name, system in self._reported()
            if self.settings.enforce.methods
        ]

    @property
    def figures(self) -> list[str]:
        """As `{dataset}/{kind}/{system}`."""
        kinds = ["distance", *["triangles"] * ("ilp" in self.settings.enforce.methods)]
        systems = [(name, system) for name, system in self._reported() if system not in FLOORS]
        figures = [f"{name}/{kind}/{system}" for kind in kinds for name, system in systems]
        for name, dataset in self.settings.datasets.items():
            figures += [f"{name}/distance/word-order"]
            figures += [f"{name}/passage/{GOLD}"] * dataset.is_public
        return figures + self.extraction.figures

    def drawn(self, pattern: str) -> Callable[[Any], str]:
        """`pattern` on the dataset's first pair set, which the figures show."""
        return lambda wildcards: pattern.format(
            **wildcards, on=self._suffixes(wildcards.dataset)[0]
        )

    def quotable(self, wildcards: Any) -> list[str]:
        """The notes that a figure may quote. Its job is never given a restricted corpus."""
        is_public = self.settings.datasets[wildcards.dataset].is_public
        return [f"results/{wildcards.dataset}/documents.jsonl"] * is_public

    def enforced(self, wildcards: Any) -> list[str]:
        folder = f"results/{wildcards.dataset}/predictions/{wildcards.system}"
        names = variants(self.settings, wildcards.system)
        sets = self._suffixes(wildcards.dataset)
        return [f"{folder}/{name}{on}.parquet" for name in names if name in ENFORCED for on in sets]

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
        return self.settings.enforce.model_dump(include=keys)

    def model_source(self, wildcards: Any) -> dict[str, object]:
        return weights.source(self.settings.models[wildcards.model], self.base)

    def prompting_environment(self, wildcards: Any) -> str:
        return str(bundle.ROOT / "envs" / f"{self.settings.models[wildcards.model].backend}.yaml")

    def prompting(self, wildcards: Any) -> dict[str, object]:
        """Without defaults, so that a key added by a later release changes nothing."""
        model = self.settings.models[wildcards.model]
        prompt = self.settings.prompts[wildcards.prompt]
        deciding = {*weights.IDENTITY, "context", "max_failures"}
        return {
            "model": model.model_dump(include=deciding, exclude_defaults=True),
            "prompt": prompt.model_dump(exclude_defaults=True),
            "templates": digest_templates(prompt),
            "backend_version": weights.BACKEND_VERSION,
            **weights.serving(model),
            **({"split": SPLIT_VERSION} if model.shards > 1 else {}),
        }

    def price(self, wildcards: Any) -> dict[str, object]:
        return self.settings.models[wildcards.model].model_dump(include={"price"})

    def reply_shards(self, wildcards: Any) -> list[str]:
        count = self.settings.models[wildcards.model].shards
        folder = f"results/{wildcards.dataset}/replies/{wildcards.model}+{wildcards.prompt}"
        return [f"{folder}/{shard}-of-{count}.jsonl" for shard in range(1, count + 1)]

    def _reported(self) -> list[tuple[str, str]]:
        return [
            (name, system)
            for name in self.settings.datasets
            for system in [*FLOORS, *self.settings.systems_of(name)]
            if f"{name}/{system}" not in self.handover.missing
        ]

    def _suffixes(self, dataset: str) -> list[str]:
        return [suffix(pairs) for pairs in self.settings.datasets[dataset].pairs]


def _predictions(wildcards: Any, variant: str) -> str:
    """Answers serve all pair sets. What is derived from a whole set has a file for each."""
    on = "" if variant in ("raw", "fallback") else wildcards.on
    return f"results/{wildcards.dataset}/predictions/{wildcards.system}/{variant}{on}.parquet"


@contextmanager
def one_message() -> Iterator[None]:
    try:
        yield
    except TempreError as error:
        raise SystemExit(error.line()) from None
