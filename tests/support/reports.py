"""The report's tables and its folder for simulated systems, made without a workflow."""

from base64 import b64decode
from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from systems import systems_of

from tempre.config import Config, Report
from tempre.config.reserved_names import FIXED_BASELINES
from tempre.config.systems import System
from tempre.core.relations import READINGS, SCHEME_RELATIONS, meanings
from tempre.core.tables import scheme_of
from tempre.core.variants import ENFORCED
from tempre.corpora import Corpus
from tempre.evaluation import Scorer
from tempre.evaluation.analysis import Analysis
from tempre.evaluation.baselines import predict_baseline
from tempre.evaluation.gold_consistency import gold_consistency
from tempre.pairs.corpus_counts import summarise
from tempre.pairs.tables import gold_table
from tempre.pipeline import paths
from tempre.report.contents import figure_for_paper
from tempre.report.page.files import ReportFiles
from tempre.report.page.render import render
from tempre.report.tables import containment, experiments, taggers
from tempre.report.tables.papers import write_paper
from tempre.report.tables.relations import ANSWER_COLUMNS, gather, read_tables

PIXEL = b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
)


def simulate(gold, hit, false_alarm, seed=0):
    """Says Yes to the true relation and to each false one at these rates."""
    random, said = np.random.default_rng(seed), []
    relations = SCHEME_RELATIONS[scheme_of(gold)]
    for names in gold["relations"]:
        true = meanings(READINGS[names[0]])[0]
        rates = [hit if each is true else false_alarm for each in relations]
        is_yes = random.random(len(rates)) < rates
        said.append([each.value for each, yes in zip(relations, is_yes, strict=True) if yes])
    return gold.assign(relations=pd.Series(said, dtype=object))


def records_of(dataset, documents, systems, variants=None, gap=0, pair_sets=("gold",), planned=()):
    """What `gather` takes. `systems` gives each one's two rates, and `variants` its further ones.

    No solver runs: an enforced variant keeps a pair's first relation, with this `gap` to optimal.
    """
    gold = gold_table(documents)
    predictions = {(name, "raw"): predict_baseline(name, gold, gold) for name in FIXED_BASELINES}
    for seed, (name, rates) in enumerate(systems.items()):
        predictions[name, "raw"] = simulate(gold, *rates, seed)
    for system, names in (variants or {}).items():
        for variant in names:
            predictions[system, variant] = _variant(predictions, system, variant, gold)

    scorer, analysis = Scorer(gold), Analysis(gold, documents, "English")
    scores, analyses = [], []
    for pair_set in pair_sets:
        keys = {"dataset": dataset, "pairs": pair_set}
        pairs = gold if pair_set == "gold" else gold[gold.index % 5 > 0]
        for system, variant in predictions:
            figures = _scored(scorer, pairs, predictions, system, variant, gap)
            scores.append(keys | {"system": system, "variant": variant} | figures)
        tables = [(*key, table) for key, table in predictions.items()]
        analyses.append(keys | analysis.of(pairs, tables, planned=planned))
    gold_keys = {"dataset": dataset, "pairs": "gold", "system": "gold", "variant": "raw"}
    return {
        "scores": scores,
        "gold": [gold_keys | {"consistency": gold_consistency(gold, 60)}],
        "corpora": [{"dataset": dataset, "restricted": True} | summarise(Corpus(documents))],
        "reach": [{"dataset": dataset, "rules": []}],
        "analyses": [analyses],
    }


def _variant(predictions, system, variant, gold):
    if variant == "debiased":
        return simulate(gold, 0.4, 0.15)
    if variant not in ENFORCED:
        return predictions[system, "raw"]
    basis = predictions[system, ENFORCED[variant].basis]
    kept = -1 if ENFORCED[variant].method == "unique" else 0
    return basis.assign(relations=[[([*said] or ["before"])[kept]] for said in basis["relations"]])


def _scored(scorer, pairs, predictions, system, variant, gap):
    table = predictions[system, variant]
    if variant not in ENFORCED:
        return scorer.evaluate(table, pairs)
    before = predictions[system, ENFORCED[variant].basis]
    solves = {"document": ["a", "b"], "solver": "cp-sat", "gap": [0, gap], "seconds": 1}
    labellings = pd.concat([table.assign(seed=seed) for seed in (0, 1)])
    return scorer.evaluate_enforced(pairs, before, table, labellings, pd.DataFrame(solves))


def answer_counts(dataset, system, **counts):
    nothing = dict.fromkeys(ANSWER_COLUMNS, 0)
    return nothing | {"dataset": dataset, "system": system, "yes": 20} | counts


def _with_imported(systems, scores):
    """A simulated system that the config does not name counts as a file of predictions."""
    known = {(each.dataset, each.name): each for each in systems}
    for row in scores:
        keys = {"dataset": row["dataset"], "name": row["system"]}
        known.setdefault(tuple(keys.values()), System(**keys, source="imported"))
    return [*known.values()]


def tables_of(settings, *records, links=({}, []), mentions=()):
    """Each of `records` is what `gather` takes, or a part of that."""
    joined = defaultdict(list)
    for each in records:
        for name, rows in each.items():
            joined[name] += rows
    for corpus in joined["corpora"]:
        corpus["is_demo"] = settings.datasets[corpus["dataset"]].is_demo(Path())
    tables = gather(settings, _with_imported(systems_of(settings), joined["scores"]), **joined)
    tables |= experiments.gather([], [], [], [])
    return tables | containment.gather(*links) | taggers.gather(mentions)


def report(documents, systems, answers=None, gap=None, split=None, **records):
    """The tables of one dataset, `d`. With a `gap`, every system has the variant `ilp`."""
    variants = {name: ["ilp"] for name in (*FIXED_BASELINES, *systems) if gap is not None}
    return tables_of(
        Config(datasets={"d": {"format": "e3c", "split": split}}),
        records_of("d", documents, systems, variants, gap),
        {"answers": [answer_counts("d", name, **answers or {}) for name in systems]},
        records,
    )


def write_report(tables, folder, systems=(), figures=(), section=None):
    """Writes `results/report` as the rules do, but with a pixel for each figure."""
    page = folder / paths.REPORT_PAGE
    page.parent.mkdir(parents=True)
    written = [folder / paths.fill(paths.REPORT_TABLE, table=name) for name in tables]
    for table, path in zip(tables.values(), written, strict=True):
        table.to_csv(path, index=False)
    tables = read_tables(written)
    section = section or Report()
    write_paper(tables, folder / paths.PAPER_TABLES, section)
    for name, ending in product(figures, ("png", "pdf")):
        file = folder / paths.PAPER_TABLES / f"{figure_for_paper(name)}.{ending}"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(PIXEL)
    files = ReportFiles(folder / paths.RESULTS, figures)
    systems = _with_imported(systems, tables["scores"].to_dict("records"))
    (folder / paths.REPORT_CONFIG).touch()
    page.write_text(render(tables, systems, files, section), encoding="utf-8")
    return page
