"""The inputs and `params` of the rules.

A rule runs again when its `params` change. Cheap stages list a digest of their code. Prompting and
the stages before it have a version instead, raised only when their results would change.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Any

from tempre import bundle
from tempre.backends import hosts, weights
from tempre.config import DEMO_PATH, FLOORS, GOLD, locate
from tempre.corpora import digest_corpus
from tempre.corpora.e3c_download import RELEASE
from tempre.digests import digest_files
from tempre.errors import TempreError
from tempre.variants import ENFORCED, variants
from tempre.workflow import handover
from tempre.workflow.settings import resolve
from tempre.zeroshot.shards import SPLIT_VERSION
from tempre.zeroshot.strategies import digest_templates

CORPUS_VERSION = 1
PROMPTING_VERSION = 1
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
            datasets = self.settings.datasets
            self.paths = {n: locate(d.path, self.base) for n, d in datasets.items() if d.path}
            # Only the first process runs the rule that needs these.
            read = {} if given else self.paths
            self._digests = {n: digest_corpus(datasets[n], path) for n, path in read.items()}
        plain = self.settings.model_dump(mode="json", exclude_unset=True)
        self.handover = given or handover.Handover(plain, str(self.base))
        if not given:
            self.handover.give()

    def reported(self, pattern: str) -> list[str]:
        """`pattern` for each dataset and each model's system that the report shows."""
        return [pattern.format(dataset=name, system=system) for name, system in self._reported()]

    @property
    def scores(self) -> list[str]:
        return [
            f"results/{name}/scores/{system}/{variant}.json"
            for name, system in self._reported(FLOORS)
            for variant in variants(self.settings, system)
        ]

    @property
    def enforcements(self) -> list[str]:
        return [
            f"results/{name}/enforcement/{system}/done"
            for name, system in self._reported(FLOORS)
            if self.settings.enforce.methods
        ]

    @property
    def figures(self) -> list[str]:
        """As `{dataset}/{kind}/{system}`."""
        figures = self.reported("{dataset}/distance/{system}")
        if "ilp" in self.settings.enforce.methods:
            figures += self.reported("{dataset}/triangles/{system}")
        for name, dataset in self.settings.datasets.items():
            figures += [f"{name}/distance/word-order"]
            figures += [f"{name}/passage/{GOLD}"] * dataset.is_public
        return figures

    def quotable(self, wildcards: Any) -> list[str]:
        """The notes that a figure may quote. Its job is never given a restricted corpus."""
        is_public = self.settings.datasets[wildcards.dataset].is_public
        return [f"results/{wildcards.dataset}/documents.jsonl"] * is_public

    def enforced(self, wildcards: Any) -> list[str]:
        folder = f"results/{wildcards.dataset}/predictions/{wildcards.system}"
        names = variants(self.settings, wildcards.system)
        return [f"{folder}/{name}.parquet" for name in names if name in ENFORCED]

    def basis(self, wildcards: Any) -> str:
        name = ENFORCED[wildcards.variant].basis
        return f"results/{wildcards.dataset}/predictions/{wildcards.system}/{name}.parquet"

    def enforcing(self, wildcards: Any) -> dict[str, object]:
        """Only the settings that can change this variant."""
        variant = ENFORCED[wildcards.variant]
        keys = set() if variant.method == "unique" else {"solver", "time_limit"}
        if variant.weights == "answers":
            keys |= {"seeds", "predicted_score", "other_score"}
        return self.settings.enforce.model_dump(include=keys)

    def download(self, wildcards: Any) -> list[str]:
        dataset = self.settings.datasets[wildcards.dataset]
        return [] if dataset.path else [f"resources/e3c/{dataset.language}"]

    def corpus_source(self, wildcards: Any) -> dict[str, object]:
        name = wildcards.dataset
        dataset = self.settings.datasets[name]
        # The demo keeps its name, because its place changes with every installation.
        path = DEMO_PATH if dataset.path == DEMO_PATH else self.paths.get(name)
        where = {
            "path": str(path or self.download(wildcards)[0]),
            "digest": self._digests.get(name),
        }
        return (
            dataset.model_dump(exclude={"restricted", "allow_hosts"}, exclude_defaults=True) | where
        )

    def orientation(self, wildcards: Any) -> str:
        return self.settings.datasets[wildcards.dataset].orientation

    def model_source(self, wildcards: Any) -> dict[str, object]:
        model = self.settings.models[wildcards.model]
        if folder := weights.local_folder(model, self.base):
            return {"folder": str(folder), "stamp": weights.stamp(folder)}
        source: dict[str, object] = {"folder": None, "id": model.id, "revision": model.revision}
        return source if model.has_weights else source | {"backend": model.backend}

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

    def _reported(self, floors: Sequence[str] = ()) -> list[tuple[str, str]]:
        rows = product(self.settings.datasets, [*floors, *self.settings.systems])
        return [row for row in rows if "/".join(row) not in self.handover.missing]


@contextmanager
def one_message() -> Iterator[None]:
    try:
        yield
    except TempreError as error:
        raise SystemExit(error.line()) from None
