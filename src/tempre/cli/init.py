"""`tempre init`: a config and a SLURM profile to edit."""

import argparse
import shutil
from pathlib import Path

from tempre.util import bundle
from tempre.util.files import writing


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tempre init")
    parser.add_argument(
        "folder",
        nargs="?",
        type=Path,
        default=Path(),
        help="where to write them (default: this folder)",
    )
    return parser


def main(arguments: list[str]) -> None:
    """Run `tempre init`, which writes a starter config and a SLURM profile unless they exist."""
    options = _parser().parse_args(arguments)
    files = {"tempre.yaml": bundle.STARTER_CONFIG, "slurm/config.yaml": bundle.SLURM_PROFILE}
    for name, template in files.items():
        if (path := options.folder / name).exists():
            print(f"{path} already exists, and was kept as it is")
            continue
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(template, path)
        print(f"wrote {path}")
