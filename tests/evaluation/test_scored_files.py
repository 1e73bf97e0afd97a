"""Files with a score for each relation, with pairs beyond gold's, or with only some notes."""

import json
import random
from dataclasses import replace
from itertools import combinations

import pandas as pd
import pytest
from notes import command

import tempre
from tempre.cli import main
from tempre.config.systems import System
from tempre.core.documents import Document, Link, Mention
from tempre.interchange import exports
from tempre.interchange.prediction_files import has_scores
from tempre.util import bundle

pytestmark = pytest.mark.filterwarnings("ignore:document of the dataset without")

LABELS = ["before", "after", "overlap"]
INVERSE = {"before": "after", "after": "before", "overlap": "overlap"}
COLUMNS = ["document", "source", "target", "relation"]
DEMO = ["--corpus", "builtin:demo", "--format", "i2b2", "--split", "test"]


@pytest.fixture(scope="module")
def corpus():
    return tempre.read_corpus("builtin:demo", format="i2b2", split="test")


@pytest.fixture(scope="module")
def perfect(corpus):
    return corpus.pairs().rename(columns={"gold": "relation"})[COLUMNS]


def with_scores(perfect, right, wrong):
    """A row for each label of a pair, shuffled, and half of them the other way round."""
    rng, rows = random.Random(0), []
    for document, source, target, gold in perfect.to_numpy():
        for label in LABELS:
            ends = (
                (target, source, INVERSE[label]) if rng.random() < 0.5 else (source, target, label)
            )
            rows.append((document, *ends, right if label == gold else wrong))
    return pd.DataFrame(rng.sample(rows, len(rows)), columns=[*COLUMNS, "score"])


@pytest.mark.parametrize(("right", "wrong"), [(0.4, 0.3), (1, 0), (0, -2.5), ("90%", "0,05")])
def test_the_likeliest_relation_is_the_answer(corpus, perfect, right, wrong):
    result = tempre.score(with_scores(perfect, right, wrong), corpus)
    assert (result.f1, result.consistency["uniqueness"]) == (1, 1)
    assert result.table.awareness_f1["predictions"] == 1


@pytest.mark.parametrize(
    ("scores", "said"),
    [
        ({"before": 0.2, "vague": 0.7}, "none"),
        ({"before": 0.2, "": 0.7}, "none"),
        ({"before": 2, "vague": 2, "after": 1}, "before"),
        ({"before": 2, "after": 2, "overlap": 1}, "several"),
        ({"before": 0, "after": 0}, "none"),
        ({"before": "high"}, "before"),
    ],
)
def test_vague_and_ties_among_the_scores(corpus, perfect, scores, said):
    pair = perfect.iloc[0].to_dict()
    rows = [pair | {"relation": name, "score": score} for name, score in scores.items()]
    others = perfect[1:].assign(relation="overlap").to_dict("records")
    predicted = tempre.score(rows + others, corpus).confusion.sum().drop("overlap")
    assert predicted[predicted > 0].to_dict() == {said: 1}


def test_a_score_that_decides_must_be_a_number(corpus, perfect):
    with pytest.raises(tempre.TempreError, match=r"row \d+: the score is not a number"):
        tempre.score(with_scores(perfect, "high", "low"), corpus)


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet", "xlsx"])
def test_a_run_finds_the_scores_of_a_file_before_it_plans_its_jobs(tmp_path, perfect, suffix):
    def saved(table):
        path = tmp_path / f"{len(table)}.{suffix}"
        if suffix == "jsonl":
            table.to_json(path, orient="records", lines=True)
        else:
            getattr(table, f"to_{suffix.replace('xlsx', 'excel')}")(path, index=False)
        return path

    assert has_scores(saved(with_scores(perfect, 0.8, 0.1)))
    assert not has_scores(saved(perfect))
    assert not has_scores(tmp_path / f"missing.{suffix}")
    assert not has_scores(bundle.DEMO_FORMS["i2b2"])


def test_the_predictions_outside_the_gold_pairs_are_counted_and_explained(tmp_path, capsys):
    mentions = [{"id": id, "start": 2 * n, "end": 2 * n + 1} for n, id in enumerate("abc")]
    links = [{"source": "a", "target": "b", "relation": "before"}]
    note = {"id": "n", "text": "a b c", "mentions": mentions, "links": links}
    (tmp_path / "gold.jsonl").write_text(json.dumps(note))
    rows = [("n", *pair, "before") for pair in combinations("abc", 2)]
    pd.DataFrame(rows, columns=COLUMNS).to_csv(tmp_path / "mine.csv", index=False)
    arguments = ["score", str(tmp_path / "mine.csv"), "--format", "jsonl"]
    arguments += ["--corpus", str(tmp_path / "gold.jsonl")]

    main(arguments)
    assert (
        "predictions: 2 of 3 predicted pairs lie outside the gold pairs. Precision, recall and F1 "
        "leave them out. The official scores and consistency count them."
    ) in capsys.readouterr().out
    found = command(capsys, *arguments)
    assert found["coverage"]["predictions"]["outside_gold"] == 2
    own = found["systems"]["predictions"]
    assert (own["precision"], own["awareness_precision"], own["triangles"]) == (1, 1 / 3, 1)


def test_a_file_of_some_notes_is_marked_and_compared_on_those(tmp_path, capsys, corpus, perfect):
    notes = sorted({*perfect.document})[:4]
    some, guess = perfect[perfect.document.isin(notes)], perfect.assign(relation="before")
    on_those = tempre.read_corpus("builtin:demo", format="i2b2", split="test", documents=notes)
    expected = tempre.compare(guess[guess.document.isin(notes)], some, on_those)

    compared = tempre.compare(guess, some, corpus)
    assert (compared.first.covers, compared.second.covers) == (None, "4 of 6 notes")
    assert compared.second.recall == len(some) / len(perfect)
    assert compared.second.consistency["uniqueness"] == 1
    assert compared.shared_notes == {
        "documents": 4,
        "first": pytest.approx(expected.first.f1),
        "second": 1,
        "difference": pytest.approx(expected.difference),
        "p": pytest.approx(expected.p, abs=0.02),
    }
    assert tempre.compare(guess, perfect, corpus).shared_notes is None

    some.to_csv(tmp_path / "some.csv", index=False)
    main(["score", str(tmp_path / "some.csv"), *DEMO])
    printed = capsys.readouterr().out
    assert printed.count("predictions (4 of 6 notes)") == 2
    word_order = expected.second.table.f1["word-order"]
    assert f"On those notes alone, F1 is 1.000 (word-order {word_order:.3f}, " in printed


def test_a_pair_with_scores_has_one_for_every_relation(corpus, perfect):
    with pytest.raises(tempre.TempreError, match="another relation of this pair has no score"):
        tempre.score(with_scores(perfect, 1, None), corpus)


def test_a_lone_row_is_the_answer_whatever_its_score(corpus, perfect):
    rows = perfect.assign(score=0)
    unique = tempre.make_consistent(rows, corpus, method="unique")
    assert tempre.score(rows, corpus).f1 == tempre.score(unique, corpus).f1 == 1


def test_scores_are_found_below_any_number_of_unanswered_rows(tmp_path):
    lines = ["document,source,target,relation,score", *["d,a,b,,"] * 20_000, "d,a,c,before,1"]
    (tmp_path / "late.csv").write_text("\n".join(lines))
    assert has_scores(tmp_path / "late.csv")


def test_a_table_that_names_mentions_by_their_words_may_have_scores(tmp_path):
    (tmp_path / "gold").mkdir()
    (tmp_path / "gold/n.txt").write_text("Fever, then rash, then cough.")
    pairs = "n,Fever,rash", "n,rash,cough", "n,Fever,cough"
    gold = [f"{pair},before" for pair in pairs]
    (tmp_path / "gold/pairs.csv").write_text("\n".join([",".join(COLUMNS), *gold]))
    rows = [",".join([*COLUMNS, "score"])]
    for pair, chance in zip(pairs, (0.9, 0.8, 0.4), strict=True):
        rows += [f"{pair},after,{1 - chance}", f"{pair},before,{chance}"]
    (tmp_path / "mine.csv").write_text("\n".join(rows))
    corpus = tempre.read_corpus(tmp_path / "gold", format="table")
    raw = tempre.score(tmp_path / "mine.csv", corpus)
    assert (raw.f1, raw.consistency["uniqueness"]) == (2 / 3, 1)
    assert raw.table.awareness_precision["predictions"] == 2 / 3
    for seed in range(5):
        enforced = tempre.make_consistent(tmp_path / "mine.csv", corpus, seed=seed)
        assert {*enforced.pairs.relation} == {"before"}


def test_notes_that_are_left_blank_are_not_covered_unlike_those_with_none(corpus, perfect):
    def with_three_notes(relation):
        is_early = perfect.document < "test-04"
        cells = [
            own if early else relation
            for own, early in zip(perfect.relation, is_early, strict=True)
        ]
        return tempre.score(perfect.assign(relation=cells), corpus).covers

    assert with_three_notes(None) == with_three_notes("") == "3 of 6 notes"
    assert with_three_notes("none") is with_three_notes([]) is None


def test_an_export_counts_the_notes_that_differ_from_the_datasets():
    mentions = Mention(0, 1, "x", "event"), Mention(2, 3, "y", "event")
    a, b, c = (Document(id, f"{id} {id}", mentions, ()) for id in "abc")
    system = System(dataset="d", name="mine", source="imported")
    record = exports.Record(system=exports.describe(system, 0, [a, b]))
    assert record.count_other_notes([b, replace(a, id="renamed")], "") == {}
    assert record.count_other_notes([c], "") == {exports.MISSING_NOTES: 1, exports.EXTRA_NOTES: 2}
    relabelled = replace(b, links=(Link("x", "y", None),))
    assert record.count_other_notes([a, relabelled], "") == {exports.OTHER_NOTES: 1}
