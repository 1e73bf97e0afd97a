"""`tempre corpus`: its options."""

import argparse

from tempre.cli.options import Commands, add_corpus_options, dataset_of


def add_parser(commands: Commands) -> None:
    parser = commands.add_parser("corpus", help="count what a corpus holds and what is dropped")
    parser.add_argument("path", help="the corpus's folder or file")
    add_corpus_options(parser)
    parser.add_argument("--pairs", nargs="+", metavar="SET", help="also count candidates or listed")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.set_defaults(command=main)


def main(options: argparse.Namespace) -> None:
    from tempre.pairs.command import print_corpus

    dataset = dataset_of(options)
    print_corpus(dataset, dataset.locate(options.path), options.json)
