"""`tempre score`: its options."""

import argparse
from pathlib import Path

from tempre.cli.options import Commands, add_corpus_options, dataset_of
from tempre.config.dataset_config import PAIR_SETS


def add_parser(commands: Commands) -> None:
    parser = commands.add_parser("score", help="score anyone's predictions against a corpus")
    parser.add_argument("input", type=Path, help="CSV, JSON Lines, Parquet, or the corpus's format")
    parser.add_argument(
        "other", nargs="?", type=Path, help="a second file, to compare with in a paired test"
    )
    parser.add_argument("--corpus", dest="path", required=True, help="the corpus's folder or file")
    add_corpus_options(parser)
    parser.add_argument(
        "--pairs", metavar="SET", help=f"keep to {' or '.join(PAIR_SETS)} (default: all predicted)"
    )
    parser.add_argument(
        "--write-anafora", type=Path, metavar="FOLDER", help="gets them for the official scorer"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.set_defaults(command=main)


def main(options: argparse.Namespace) -> None:
    from tempre.evaluation.command import score_files

    dataset = dataset_of(options)
    corpus = dataset.locate(options.path)
    one_set = options.pairs is not None or dataset.pairs != ["gold"]
    pair_set = dataset.pairs[0] if one_set else None
    paths = [options.input, options.other] if options.other else [options.input]
    score_files(paths, dataset, corpus, pair_set, options.write_anafora, options.json)
