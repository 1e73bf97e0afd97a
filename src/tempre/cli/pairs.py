"""`tempre pairs`: its options."""

import argparse
from pathlib import Path

from tempre.cli.options import Commands, add_corpus_options, dataset_of
from tempre.config.dataset_config import PAIR_SETS


def add_parser(commands: Commands) -> None:
    parser = commands.add_parser("pairs", help="write the pairs to label as a CSV file")
    parser.add_argument("path", help="the corpus's folder or file")
    parser.add_argument(
        "-o", "--output", required=True, type=Path, help="gets one row a pair, with its sentences"
    )
    add_corpus_options(parser)
    parser.add_argument("--pairs", metavar="SET", help=f"{' or '.join(PAIR_SETS)} (default: gold)")
    parser.add_argument("--gold", action="store_true", help="add a column with the gold labels")
    parser.add_argument("--force", action="store_true", help="replace the output if it exists")
    parser.set_defaults(command=main)


def main(options: argparse.Namespace) -> None:
    from tempre.interchange.blank_sheet import write_pairs

    dataset = dataset_of(options)
    write_pairs(dataset, dataset.locate(options.path), options.output, options.gold, options.force)
