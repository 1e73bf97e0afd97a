"""`tempre pairs`: the pairs to label, as a CSV file whose relations are left to fill in."""

import argparse
from pathlib import Path

from tempre.cli.options import (
    CORPUS_KEYS,
    add_dataset_options,
    add_output_option,
    check_outputs,
    dataset_of,
)
from tempre.config import Dataset
from tempre.config.dataset import PAIR_SETS
from tempre.core.documents import scheme_of_corpus
from tempre.core.relations import SCHEME_RELATIONS, spell
from tempre.core.tables import PAIR
from tempre.corpora import read_corpus
from tempre.corpora.common.files import MAX_ROWS
from tempre.errors import TempreError
from tempre.interchange.prediction_sheets import MAX_BYTES, write_sheet
from tempre.pairs.sets import PairSets
from tempre.util.terminal import tell


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tempre pairs")
    parser.add_argument("path", help="the corpus's folder or file")
    add_output_option(parser)
    add_dataset_options(parser, CORPUS_KEYS)
    parser.add_argument(
        "--pairs", metavar="SET", help=f"the pair set: {' or '.join(PAIR_SETS)} (default: gold)"
    )
    parser.add_argument("--gold", action="store_true", help="add a column with the gold labels")
    parser.add_argument("--force", action="store_true", help="replace the output if it exists")
    return parser


def main(arguments: list[str]) -> None:
    """Run `tempre pairs`, which writes a corpus's pairs to a file for labelling."""
    options = _parser().parse_args(arguments)
    dataset = dataset_of(options)
    write_pairs(dataset, dataset.locate(options.path), options.output, options.gold, options.force)


def write_pairs(dataset: Dataset, path: Path, output: Path, with_gold: bool, force: bool) -> None:
    """Write a corpus's pairs to a sheet with an empty `relation` column, and print what is next."""
    check_outputs(path, [output])
    if dataset.format == "table" and path.resolve() in output.resolve().parents:
        raise TempreError(f"{output} would be read as gold; write it outside the corpus's folder")
    if output.exists() and not force:
        raise TempreError(f"{output} exists and may hold labels; add --force to replace it")
    corpus = read_corpus(dataset, path)
    for warning in corpus.loss_warnings():
        tell(warning)

    sets = PairSets(corpus, dataset, Path())
    name = sets.name(None)
    table = sets.described(name, tell)
    table.insert(len(PAIR), "relation", "")
    write_sheet(table if with_gold else table.drop(columns="gold"), output, quotes_notes=True)

    scheme = scheme_of_corpus(corpus.documents)
    relations = ", ".join(spell(relation, scheme) for relation in SCHEME_RELATIONS[scheme])
    tell(
        f"wrote {len(table):,} pairs of the set {name} to {output}; fill in each relation with "
        f"one of {relations}"
    )
    if name != "gold":
        tell(f"score it with --pairs {name}, so that the baselines answer the same pairs")
    if scheme != "intervals":
        tell(f"enforce it with --scheme {scheme}")
    if len(table) > MAX_ROWS:
        tell(f"split it before scoring it, as a file may have {MAX_ROWS:,} rows")
    if output.stat().st_size > MAX_BYTES:
        tell(f"delete its sentences before scoring it, as a file may have {MAX_BYTES >> 20} MiB")
