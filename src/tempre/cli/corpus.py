"""`tempre corpus`: its options."""

import argparse

from tempre.cli.options import Commands, add_corpus_options, add_run_options, dataset_of


def add_parser(commands: Commands) -> None:
    parser = commands.add_parser("corpus", help="count what a corpus holds and what is dropped")
    parser.add_argument("path", help="the corpus's folder or file")
    add_corpus_options(parser)
    add_run_options(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.set_defaults(command=main)


def main(options: argparse.Namespace) -> None:
    from tempre.corpora import read_corpus
    from tempre.pairs.command import print_corpus
    from tempre.pipeline.dataset_uses import count_uses

    dataset = dataset_of(options)
    path = dataset.locate(options.path)
    corpus = read_corpus(dataset, path)
    print_corpus(corpus, dataset, count_uses(corpus, dataset, path), options.json)
