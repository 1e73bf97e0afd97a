"""A benchmark for temporal relation extraction from clinical notes.

    corpus = tempre.read_corpus("builtin:demo", format="jsonl", split="test")
    predictions = corpus.pairs().assign(relation="before")
    print(tempre.score(predictions, corpus))

The public interface is the `tempre` command, the config, the result files, the names in `__all__`,
and `tempre.enforce.enforce` with its `Enforced`. Everything else is internal.
"""

from typing import TYPE_CHECKING

__all__ = [
    "SNAKEFILE",
    "Comparison",
    "Corpus",
    "LoadedSystem",
    "Scores",
    "TempreError",
    "compare",
    "load_system",
    "make_consistent",
    "read_corpus",
    "score",
]

_PUBLIC_MODULES = ("enforce", "errors")
_HOMES = {
    "SNAKEFILE": "tempre.util.bundle",
    "TempreError": "tempre.errors",
    "LoadedSystem": "tempre.loading",
    "load_system": "tempre.loading",
}

if TYPE_CHECKING:
    from tempre import enforce as enforce
    from tempre import errors as errors
    from tempre.api import Comparison, Corpus, Scores, compare, make_consistent, read_corpus, score
    from tempre.errors import TempreError
    from tempre.loading import LoadedSystem, load_system
    from tempre.util.bundle import SNAKEFILE
else:

    def __getattr__(name: str) -> object:
        """Every job and the Snakefile import this module, so pandas loads only on first use."""
        from importlib import import_module

        if name in _PUBLIC_MODULES:
            return import_module(f"tempre.{name}")
        if name in __all__:
            return getattr(import_module(_HOMES.get(name, "tempre.api")), name)
        raise AttributeError(f"module 'tempre' has no attribute '{name}'")

    def __dir__() -> list[str]:
        special = [name for name in globals() if name.startswith("__")]
        return [*__all__, *_PUBLIC_MODULES, *special]
