"""`tempre pairs`: the pairs to label, as a CSV file whose relations are left to fill in."""

from pathlib import Path

from tempre.config import Dataset
from tempre.core.documents import scheme_of_corpus
from tempre.core.relations import SCHEME_RELATIONS, spell
from tempre.core.tables import PAIR
from tempre.corpora import read_corpus
from tempre.errors import TempreError
from tempre.interchange.output_checks import check_outputs
from tempre.interchange.prediction_sheets import MAX_BYTES, write_sheet
from tempre.pairs.pair_sets import PairSets
from tempre.util.terminal import tell


def write_pairs(dataset: Dataset, path: Path, output: Path, with_gold: bool, force: bool) -> None:
    check_outputs(path, [output])
    if dataset.format == "table" and path.resolve() in output.resolve().parents:
        raise TempreError(f"{output} would be read as gold; write it outside the corpus's folder")
    if output.exists() and not force:
        raise TempreError(f"{output} exists and may hold labels; add --force to replace it")
    corpus = read_corpus(dataset, path)
    for warning in corpus.loss_warnings():
        tell(warning)

    sets = PairSets(corpus.documents, dataset, Path())
    name = sets.name(None)
    table = sets.described(name, tell)
    table.insert(len(PAIR), "relation", "")
    write_sheet(table if with_gold else table.drop(columns="gold"), output)

    scheme = scheme_of_corpus(corpus.documents)
    relations = ", ".join(spell(relation, scheme) for relation in SCHEME_RELATIONS[scheme])
    tell(f"{output}: {len(table):,} pairs of the set {name}; a relation is one of {relations}")
    if name != "gold":
        tell(f"score it with --pairs {name}, so that the baselines answer the same pairs")
    if scheme != "intervals":
        tell(f"enforce it with --scheme {scheme}")
    if output.stat().st_size > MAX_BYTES:
        tell(f"delete its sentences before scoring it, as a file may have {MAX_BYTES >> 20} MiB")
