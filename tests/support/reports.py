"""The report's tables for simulated systems, made without a workflow."""

import numpy as np
import pandas as pd

from tempre.config import Config
from tempre.config.reserved_names import FIXED_BASELINES
from tempre.core.relations import READINGS, Relation, meanings
from tempre.corpora import Corpus
from tempre.evaluation import Scorer
from tempre.evaluation.analysis import Analysis
from tempre.evaluation.fixed_baselines import predict_baseline
from tempre.evaluation.gold_consistency import gold_consistency
from tempre.pairs.corpus_counts import summarise
from tempre.pairs.pair_tables import gold_table
from tempre.report import containment_tables, tagger_tables
from tempre.report.report_tables import ANSWER_COLUMNS, gather


def simulate(gold, hit, false_alarm, seed=0):
    """Says Yes to the true relation and to each false one at these rates."""
    rng = np.random.default_rng(seed)
    truths = [meanings(READINGS[names[0]])[0] for names in gold["relations"]]
    said = [
        [r.value for r in Relation if rng.random() < (hit if r is true else false_alarm)]
        for true in truths
    ]
    return gold.assign(relations=pd.Series(said, dtype=object))


def report(documents, systems, answers=None, gap=None, split=None, **records):
    """`systems` gives each one's two rates. With a `gap`, each has an `ilp` that was not proven."""
    gold, keys = gold_table(documents), {"dataset": "d", "pairs": "gold"}
    tables = {(f, "raw"): predict_baseline(f, gold, gold) for f in FIXED_BASELINES}
    tables |= {(name, "raw"): simulate(gold, *systems[name], n) for n, name in enumerate(systems)}
    scorer = Scorer(gold)
    scores = {key: scorer.evaluate(table, gold) for key, table in tables.items()}
    solves = pd.DataFrame(
        {"document": ["a", "b"], "solver": "cp-sat", "gap": [0, gap], "seconds": 1}
    )
    for system, _ in [*tables] if gap is not None else ():
        raw = tables[system, "raw"]
        one = tables[system, "ilp"] = raw.assign(
            relations=raw["relations"].map(lambda names: [*names, "before"][:1])
        )
        scores[system, "ilp"] = scorer.evaluate_enforced(gold, raw, one, one.assign(seed=0), solves)
    found = Analysis(gold, documents, "English").of(gold, ((*k, t) for k, t in tables.items()))
    counts = dict.fromkeys(ANSWER_COLUMNS, 0) | {"dataset": "d", "yes": 20} | (answers or {})
    consistent = {"system": "gold", "variant": "raw", "consistency": gold_consistency(gold, 60)}
    return (
        containment_tables.gather({}, [])
        | tagger_tables.gather([])
        | gather(
            Config(datasets={"d": {"format": "e3c", "split": split}}),
            scores=[keys | {"system": s, "variant": v} | each for (s, v), each in scores.items()],
            gold=[keys | consistent],
            corpora=[{"dataset": "d"} | summarise(Corpus(documents))],
            reach=[{"dataset": "d", "rules": []}],
            analyses=[[keys | found]],
            answers=[counts | {"system": name} for name in systems],
            **records,
        )
    )
