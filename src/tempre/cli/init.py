"""`tempre init`: a config and a SLURM profile to edit."""

import argparse
import shutil
from pathlib import Path

from tempre.cli.options import Commands
from tempre.util import bundle
from tempre.util.files import writing


def add_parser(commands: Commands) -> None:
    parser = commands.add_parser("init", help="write a config and a SLURM profile to edit")
    parser.add_argument("folder", nargs="?", type=Path, default=Path(), help="default: this one")
    parser.set_defaults(command=main)


def main(options: argparse.Namespace) -> None:
    files = {"tempre.yaml": bundle.STARTER_CONFIG, "slurm/config.yaml": bundle.SLURM_PROFILE}
    for name, template in files.items():
        if (path := options.folder / name).exists():
            print(f"kept {path}, which exists")
            continue
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(template, path)
        print(f"wrote {path}")
