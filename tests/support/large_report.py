"""A simulated report with everything in it: three corpora, all tasks, and the longest names."""

from dataclasses import replace

from reports import answer_counts, records_of, tables_of, write_report
from systems import systems_of

from tempre.config import Config
from tempre.core.relations import Relation
from tempre.evaluation.containment_links import score_nearest_time
from tempre.report.contents import Contents

LONG_MODEL, LONG_PROMPT = "M_v1.5" + "m" * 58, "generate" + "w" * 56
"""As long as a name may be. The prompt's name suggests the opposite of its settings."""
LONG = f"{LONG_MODEL}+{LONG_PROMPT}"
PLAIN = f"{LONG_MODEL}+not-scored"
T5 = "t5-" + "t" * 61
MODEL_ID = "an-organisation/" + "a_model_with_a_long_name" * 3

SETTINGS = Config(
    datasets={
        "2012.v1_x": {
            "format": "i2b2",
            "path": "builtin:demo",
            "split": "test",
            "pairs": ["gold", "candidates"],
        },
        "prompts": {"format": "jsonl", "path": "news.jsonl", "predictions": {"theirs": "x.csv"}},
        "NA": {"format": "jsonl", "path": "builtin:demo"},
    },
    models={LONG_MODEL: {"id": MODEL_ID}},
    prompts={
        LONG_PROMPT: {"strategy": "cot", "answers": "score"},
        "not-scored": {"strategy": "batchqa", "samples": 3, "temperature": 0.7},
    },
    supervised={"bert": {"id": "bert", "kind": "relation", "datasets": "2012.v1_x"}},
    enforce={"weights": ["answers", "probabilities"]},
    report={
        "names": {"bert": "BERT <base>", "2012.v1_x": "i2b2 & demo"},
        "comparisons": [
            ["bert", LONG],
            ["bert/timeline-probabilities", "bert"],
        ],
    },
)
DEMO, NEWS, BARE = SETTINGS.datasets
"""The demo with every task, a corpus of start points, and the demo with baselines alone."""

TIMES = {"train_seconds": 1234.5, "predict_seconds": 0.2, "hardware": "1 x NVIDIA H100 80GB HBM3"}
SCORES = {"precision": 0.7, "recall": 0.7, "f1": 0.7, "f1_low": 0.65, "f1_high": 0.75}


def write_large_report(documents, folder):
    systems = systems_of(SETTINGS)
    figures = Contents(SETTINGS, systems).figures(quotable=[DEMO, BARE])
    figures += [f"{DEMO}/containment/{name}" for name in ("chunk-size", "distance")]
    return write_report(large_tables(documents), folder, systems, figures, SETTINGS.report)


def large_tables(documents):
    enforced = ["unique", "timeline", "unique-debiased", "timeline-debiased"]
    variants = {LONG: ["fallback", "debiased", *enforced], "majority": ["timeline"]}
    variants["bert"] = ["timeline-probabilities"]
    rates = {LONG: (0.6, 0.3), PLAIN: (0.3, 0.1), "bert": (0.95, 0.02)}
    news = [_with_start_points(each) for each in documents[:3]]
    planned = SETTINGS.report.planned
    return tables_of(
        SETTINGS,
        records_of(
            DEMO, documents, rates, variants, pair_sets=["gold", "candidates"], planned=planned
        ),
        records_of(NEWS, news, {"theirs": (0.9, 0.1)}, {"theirs": ["fallback"]}),
        records_of(BARE, documents[:1], {}),
        _details(),
        links=_containment(documents),
        mentions=[_tagger()],
    )


def _with_start_points(document):
    links = [
        link._replace(relation=Relation.SIMULTANEOUS) if link.relation.coarse == "overlap" else link
        for link in document.links
    ]
    return replace(document, links=tuple(links), scheme="start-points")


def _details():
    counts = ("replies", "prompt_tokens", "reply_tokens", "thinking_tokens", "batched", "seconds")
    origin = dict.fromkeys(counts, 123_456_789) | {
        "dataset": DEMO,
        "model": MODEL_ID,
        "revision": "f" * 40,
        "adapter": "an-adapter (0123456789abcdef)",
        "dtype": "bfloat16",
        "quantization": "bitsandbytes nf4",
        "hardware": TIMES["hardware"],
        "began": "2026-01-01T00:00:00",
        "prompt_digest": "0123456789abcdef",
        "cost": 1234.5,
        "cached_share": 0.5,
        "thinking_per_pair": 1234,
    }
    seed = TIMES | {
        "seed": 0,
        "rate": 5e-5,
        "class_weights": "balanced",
        "epochs": 3,
        "dev_f1": 0.9,
    }
    classifier = {"dataset": DEMO, "system": "bert", "model": MODEL_ID, "encoding": "note"}
    rule = {"pairs": "candidates", "rule": "anchors", "found": 9, "added": 9, "gold": 3}
    imported = {"dataset": NEWS, "system": "theirs", "pairs": 48, "predicted": 40, "outside": 0}
    return {
        "provenance": [origin | {"system": name} for name in (LONG, PLAIN)],
        "answers": [answer_counts(DEMO, name) for name in (LONG, PLAIN)],
        "classifiers": [classifier | {"seeds": [seed | {"train_examples": 47_797}]}],
        "reach": [{"dataset": DEMO, "rules": [rule | {"gold_share": 0.3, "remark": "a remark"}]}],
        "imports": [imported | {"unmatched": {}}],
    }


def _containment(documents):
    """A system with the very links of the baseline, which had no settings to choose from."""
    (baseline,) = score_nearest_time(documents, "English")
    keys = {"dataset": DEMO, "system": T5}
    run = baseline | TIMES | {"chunk_size": 75, "outputs": 12, "cut_targets": 0}
    system = keys | {"model": MODEL_ID, "kind": "seq2seq", "representation": "1-container"}
    return (
        {keys["system"]: 12},
        [{"dataset": DEMO, "seeds": [baseline]}],
        [system | {"seeds": [run | {"seed": seed} for seed in (0, 1)]}],
        [[keys | SCORES | {"chunk_size": 75, "reach": 0.8, "noticed": {}}]],
        [keys | {"trials": []}, {"dataset": DEMO, "system": "bert", "trials": [{"f1": 0.9}]}],
        [((T5, "raw"), ("nearest-time", "raw"))],
    )


def _tagger():
    spans = SCORES | {"found": 90, "gold": 91, "overlap_f1": 0.8}
    ordered = {"mentions_from": "finder", "system": "bert", "variant": "timeline-probabilities"}
    return {
        "dataset": DEMO,
        "system": "finder",
        "model": MODEL_ID,
        "spans": spans,
        "dictionary": spans | {"f1": 0.5, "f1_low": 0.4, "f1_high": 0.6},
        "ordered": [ordered | spans],
    }
