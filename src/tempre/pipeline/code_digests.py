"""The code on which a rule's script depends, as its imports tell."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from tempre.util import bundle
from tempre.util.digests import digest_files

FRAME = "tempre.pipeline.job_frame"
"""The one module that is not hashed.

It only hands a script the settings, of which each stage lists those that matter.
"""
IMPORT = re.compile(r"\n *(?:from ([\w.]+) )?import (\([^)]*\)|.*)")
"""A pattern for import statements. Parsing each module would add up to 0.25 seconds to a job."""


@cache
def digest_code(module: Path) -> str:
    """Hash a script or a module together with all the code that it uses."""
    return digest_files(dependencies(module))


def dependencies(script: Path) -> set[Path]:
    """Return the script, the tempre modules that it imports at any depth, and their data files."""
    found, unread = {script}, [script]
    while unread:
        new = _used_by(unread.pop()) - found
        found |= new
        unread += [path for path in new if path.suffix == ".py"]
    return found


@cache
def _used_by(module: Path) -> frozenset[Path]:
    """Return the tempre modules that a module imports directly, and the data files that it uses."""
    source = module.read_text(encoding="utf-8")
    used = set()
    for parent, name in _imports(source):
        if (parent, name) == ("tempre", "__init__"):
            continue  # No module imports the public interface, so this is an example in a text.
        if name == "import_module":  # It loads modules of its own package by their names.
            used |= {*module.parent.rglob("*.py")}
        elif name == "PackageLoader":  # Its templates include each other.
            used |= {*module.parent.rglob("*.html"), *module.parent.rglob("*.js")}
        elif parent != FRAME and (file := _file_of(f"{parent}.{name}") or _file_of(parent)):
            used.add(file)
    beside = (module.parent / name for name in _names_in(module.parent) if f'"{name}"' in source)
    return frozenset(used.union(filter(Path.is_file, beside)))


@cache
def _names_in(folder: Path) -> list[str]:
    """Return the names of the files and folders in a folder."""
    return [path.name for path in folder.iterdir()]


def _imports(source: str) -> Iterator[tuple[str, str]]:
    """Yield the module and the name of each import in the source, also inside functions.

    All imports are absolute.
    """
    for module, names in IMPORT.findall(f"\n{source}"):
        for name in re.findall(r"([\w.]+)(?: as \w+)?", re.sub("#.*", "", names)):
            yield (module, name) if module else (name, "__init__")


@cache
def _file_of(module: str) -> Path | None:
    """Return the source file of a tempre module, or None for any other name."""
    package, *parts = module.split(".")
    if package != "tempre":
        return None
    path = bundle.PACKAGE.joinpath(*parts)
    return next(filter(Path.is_file, (path / "__init__.py", path.with_suffix(".py"))), None)
