"""The inputs and `params` of the rules, and the checks before the first job.

A rule runs again when its `params` change. Cheap stages list a digest of their code. Prompting and
the stages before it have a version instead, raised only when their results would change.
"""

import fcntl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tempre import bundle
from tempre.backends import weights
from tempre.config import DEMO_PATH, FLOORS, GOLD, locate
from tempre.corpora import digest_corpus, read_corpus
from tempre.corpora.e3c_download import RELEASE
from tempre.digests import digest_files
from tempre.errors import TempreError
from tempre.files import read_json
from tempre.variants import ENFORCED, variants
from tempre.workflow.settings import resolve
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
    def __init__(self, config: dict[str, object], files: Sequence[Path], base: str) -> None:
        """Relative paths start at `base`, where the command was typed, not at `--directory`."""
        self._base = Path(base)
        with _one_message():
            self.settings = resolve(config, [self._base / file for file in files])
            datasets = self.settings.datasets
            self._paths = {n: locate(d.path, self._base) for n, d in datasets.items() if d.path}
            self._digests = {n: digest_corpus(datasets[n], path) for n, path in self._paths.items()}

    @property
    def variants(self) -> list[str]:
        systems = [*FLOORS, *self.settings.systems]
        return [f"{s}/{variant}" for s in systems for variant in variants(self.settings, s)]

    @property
    def figures(self) -> list[str]:
        """As `{dataset}/{kind}/{system}`."""
        models = self.settings.systems
        figures = [f"distance/{system}" for system in [*models, "word-order"]]
        if "ilp" in self.settings.enforce.methods:
            figures += [f"triangles/{system}" for system in models]
        return [
            f"{name}/{figure}"
            for name, dataset in self.settings.datasets.items()
            for figure in figures + [f"passage/{GOLD}"] * dataset.is_quotable
        ]

    def quotable(self, wildcards: Any) -> list[str]:
        """The notes that a figure may quote. Its job is never given a restricted corpus."""
        is_quotable = self.settings.datasets[wildcards.dataset].is_quotable
        return [f"results/{wildcards.dataset}/documents.jsonl"] * is_quotable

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
        path = DEMO_PATH if dataset.path == DEMO_PATH else self._paths.get(name)
        where = {
            "path": str(path or self.download(wildcards)[0]),
            "digest": self._digests.get(name),
        }
        return dataset.model_dump(exclude={"restricted"}, exclude_defaults=True) | where

    def orientation(self, wildcards: Any) -> str:
        return self.settings.datasets[wildcards.dataset].orientation

    def model_source(self, wildcards: Any) -> dict[str, object]:
        model = self.settings.models[wildcards.model]
        if folder := weights.local_folder(model, self._base):
            return {"folder": str(folder), "stamp": weights.stamp(folder)}
        return {"folder": None, "id": model.id, "revision": model.revision}

    def prompting(self, wildcards: Any) -> dict[str, object]:
        """Without defaults, so that a key added by a later release changes nothing."""
        model = self.settings.models[wildcards.model]
        prompt = self.settings.prompts[wildcards.prompt]
        deciding = {*weights.IDENTITY, "context"}
        return {
            "model": model.model_dump(include=deciding, exclude_defaults=True),
            "prompt": prompt.model_dump(exclude_defaults=True),
            "templates": digest_templates(prompt),
            "backend_version": weights.BACKEND_VERSION,
        }

    def reply_shards(self, wildcards: Any) -> list[str]:
        count = self.settings.models[wildcards.model].shards
        folder = f"results/{wildcards.dataset}/replies/{wildcards.model}+{wildcards.prompt}"
        return [f"{folder}/{shard}-of-{count}.jsonl" for shard in range(1, count + 1)]

    def start(self) -> None:
        """A fault in any dataset or model id stops the run here, and not hours into it."""
        with _one_message():
            self._lock()
            for name, path in self._paths.items():
                corpus = read_corpus(self.settings.datasets[name], path)
                if not any(document.links for document in corpus.documents):
                    raise TempreError(
                        f"the dataset '{name}' has no links, so nothing can be scored"
                    )
            for name, model in self.settings.models.items():
                record = Path(f"results/models/{name}.json")
                if not record.exists() or read_json(record)["source"] != model.id:
                    weights.check(model, weights.local_folder(model, self._base))

    def _lock(self) -> None:
        self._lock_file = Path(".snakemake/tempre.lock").open("w")  # noqa: SIM115
        try:
            fcntl.flock(self._lock_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise TempreError(f"another run is at work in {Path.cwd()}") from None
        except OSError:
            pass  # Some cluster file systems have no locks.


@contextmanager
def _one_message() -> Iterator[None]:
    try:
        yield
    except TempreError as error:
        raise SystemExit(error.line()) from None
