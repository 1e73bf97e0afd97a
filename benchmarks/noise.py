"""What enforcement does to F1 on gold labels with known noise added.

Each of the five questions is answered on its own, with a Yes at one rate for the true relation and
at another for each false one. E3C gives only `overlap`, so there the true relations are those of a
timeline that fits as many of its labels as any can.
"""

import argparse
import random
from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd
from invented import Pair, answer, invent_note

from tempre.config import Dataset, Enforcement
from tempre.corpora import read_corpus
from tempre.enforce.documents import enforce_documents
from tempre.enforce.systems import by_document, enforce_system
from tempre.evaluation.effect import spread
from tempre.evaluation.scores import align, scores
from tempre.pairs.table import gold_table
from tempre.relations import Relation
from tempre.tables import PAIR, PROBABILITIES, prediction_table
from tempre.variants import ENFORCED

Truth = Mapping[str, Mapping[Pair, Relation]]

NOISE = [(0.9, 0.05), (0.6, 0.25), (0.9, 0.6)]
VARIANTS = [name for name, variant in ENFORCED.items() if variant.weights != "debiased"]


def e3c(path: Path, settings: Enforcement) -> tuple[pd.DataFrame, Truth]:
    gold = gold_table(read_corpus(Dataset(format="e3c", split="train"), path).documents)
    fits = [{r: float(r.coarse in labels) for r in Relation} for labels in gold["labels"]]
    # A seed that enforcement also uses would break its ties towards the truth.
    unused_seed = settings.seeds
    pairs = enforce_documents(by_document(gold, fits), "timeline", settings, unused_seed).pairs
    truth: dict[str, dict[Pair, Relation]] = {name: {} for name in pairs["document"]}
    for document, source, target, relation in pairs[[*PAIR, "relation"]].to_numpy():
        truth[document][source, target] = Relation(relation)
    return gold, truth


def invented(notes: int) -> tuple[pd.DataFrame, Truth]:
    rng = random.Random(0)
    truth = {f"note-{number}": invent_note(rng, 100, 500) for number in range(notes)}
    rows = [(name, *pair, [r.coarse]) for name, own in truth.items() for pair, r in own.items()]
    return pd.DataFrame(rows, columns=[*PAIR, "relations"]), truth


def predict(truth: Truth, hit: float, false_alarm: float) -> pd.DataFrame:
    rng = random.Random(1)
    return prediction_table(
        dict(zip(PAIR, (name, *pair), strict=True))
        | {PROBABILITIES[relation]: p for relation, p in own.items()}
        | {"relations": [relation for relation, p in own.items() if p > 0.5]}
        for name, pairs in truth.items()
        for pair, own in answer(rng, pairs, hit, false_alarm).items()
    )


def cells(gold: pd.DataFrame, raw: pd.DataFrame, settings: Enforcement) -> Iterator[str]:
    yield f"{scores(align(gold, raw))['f1']:.3f}"
    for name in VARIANTS:
        tables = enforce_system(raw, ENFORCED[name], settings)
        cell = f"{scores(align(gold, tables['predictions']))['f1']:.3f}"
        if f1 := spread(gold, tables["labellings"]):
            cell += f" ({f1['f1_min']:.3f}–{f1['f1_max']:.3f})"
        gap = tables["solves"]["gap"].max()
        yield f"{cell}, gap {gap:.1%}" if gap else cell


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("e3c", type=Path, help="a copy of E3C-Corpus")
    parser.add_argument("--notes", type=int, default=10, help="invented ones of i2b2's size")
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    settings = Enforcement(solver="cp-sat", threads=options.threads)
    corpora = {"E3C train": e3c(options.e3c, settings), "invented": invented(options.notes)}
    print(f"| pairs | Yes to true, false | raw | {' | '.join(VARIANTS)} |")
    for name, (gold, truth) in corpora.items():
        for hit, false_alarm in NOISE:
            row = " | ".join(cells(gold, predict(truth, hit, false_alarm), settings))
            print(f"| {name} | {hit:.0%}, {false_alarm:.0%} | {row} |", flush=True)


if __name__ == "__main__":
    main()
