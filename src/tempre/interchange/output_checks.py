"""Checking where a command will write, before it does its work."""

import os
from collections.abc import Sequence
from pathlib import Path

from tempre.errors import TempreError


def check_outputs(source: Path, outputs: Sequence[Path]) -> None:
    """Refuse an output path that cannot be written, or that is the input or another output."""
    taken = {source.resolve()}
    for path in outputs:
        if path.resolve() in taken:
            raise TempreError(f"{path} is named twice; the output needs a file of its own")
        taken.add(path.resolve())
        if path.is_symlink() or (path.exists() and not path.is_file()):
            raise TempreError(f"cannot write {path}: it is not a plain file")
        if not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
            raise TempreError(f"cannot write {path}: its folder is missing or read-only")
