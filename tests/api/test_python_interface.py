"""`tempre.read_corpus`, `score`, `compare` and `make_consistent`, as a notebook calls them."""

import io
import json
import logging
import random
import re
from collections import Counter

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from notes import I2B2_LINKS, command, i2b2, save, unmark
from runs import DEMO

import tempre
from tempre.cli import main
from tempre.config import BASELINES, Dataset
from tempre.config.reserved_names import FIXED_BASELINES
from tempre.core.relations import READINGS
from tempre.core.tables import PAIR
from tempre.evaluation import Scorer
from tempre.evaluation.analysis import SAID, Analysis
from tempre.evaluation.baselines import learn_baseline, predict_baseline
from tempre.interchange.imported_systems import import_system
from tempre.pairs.choice import choose
from tempre.pairs.tables import asked_table, gold_table
from tempre.util import bundle

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

ANSWERS = ["before", "after", "includes", "is_included", "overlap", "before, simultaneous", None]
CHAIN = "[Fever](a), then [a biopsy](b), then [surgery](c)."
IN_ORDER = [("a", "b", "before"), ("b", "c", "before"), ("a", "c", "before")]


@pytest.fixture(scope="module")
def corpus():
    return tempre.read_corpus("builtin:demo", format="jsonl", split="test", max_documents=3)


def guesses(pairs, seed):
    """Right half of the time."""
    chance = random.Random(seed)
    said = [gold if chance.random() < 0.5 else chance.choice(ANSWERS) for gold in pairs["gold"]]
    return pairs.assign(relation=said)


def note(id="n", marked=CHAIN, links=IN_ORDER, **more):
    text, spans = unmark(marked)
    mentions = [{"id": id, "start": start, "end": end} for id, (start, end) in spans.items()]
    links = [{"source": a, "target": b, "relation": relation} for a, b, relation in links]
    return json.dumps({"id": id, "text": text, "mentions": mentions, "links": links, **more})


def read_notes(folder, *notes, **keys):
    save(folder, {"notes.jsonl": "\n".join(notes)})
    return tempre.read_corpus(folder / "notes.jsonl", format="jsonl", **keys)


def test_the_public_names_are_these():
    names = {name for name in dir(tempre) if not name.startswith("_")}
    functions = {"read_corpus", "score", "compare", "make_consistent", "load_system"}
    assert names == functions | {
        "SNAKEFILE",
        "Corpus",
        "Scores",
        "Comparison",
        "LoadedSystem",
        "TempreError",
        "enforce",
        "errors",
    }
    assert tempre.TempreError is tempre.errors.TempreError
    assert not hasattr(tempre, "scores")


def test_a_corpus_as_frames(corpus):
    pairs, mentions, texts = corpus.pairs(), corpus.mentions(), corpus.texts()
    for mention in mentions.itertuples():
        assert mention.words.startswith(texts[mention.document][mention.start : mention.end])
        assert mention.sentence in texts[mention.document]
    known = mentions.set_index(["document", "id"])
    for pair in pairs.itertuples():
        source, target = (known.loc[pair.document, id] for id in (pair.source, pair.target))
        assert (pair.source_words, pair.source_sentence) == (source.words, source.sentence)
        assert (pair.target_words, pair.target_sentence) == (target.words, target.sentence)
        assert pair.distance == target.start - source.end

    candidates = corpus.pairs("Candidates")
    assert 0 < candidates["gold"].count() == len(candidates.merge(pairs[PAIR])) < len(candidates)
    assert repr(corpus).startswith("<tempre.Corpus of intervals; documents: 3, mentions: ")


def test_changing_what_is_returned_changes_no_later_result(corpus):
    pairs = corpus.pairs()
    predictions = pairs.assign(relation=pairs["gold"])
    first = tempre.score(predictions, corpus)
    table, printed = first.table.copy(), str(first)
    for frame in (pairs, corpus.mentions(), first.table, first.confusion):
        frame.iloc[0] = frame.iloc[-1]
    first.consistency.clear()
    assert corpus.pairs().equals(predictions.drop(columns="relation"))
    assert tempre.score(predictions, corpus).table.equals(table)
    assert (first.f1, str(first)) == (1, printed)


@pytest.mark.parametrize("seed", range(3))
def test_the_scores_by_label_and_the_confusion_against_counting(seed):
    def labels(cell):
        return {READINGS[name].coarse for name in cell.split(", ")} if pd.notna(cell) else set()

    corpus = tempre.read_corpus(**DEMO | {"max_documents": 6})
    predictions = guesses(corpus.pairs(), seed)
    result = tempre.score(predictions, corpus)
    outcomes = [(labels(row.gold), labels(row.relation)) for row in predictions.itertuples()]
    for label, row in result.by_label.iterrows():
        right = sum(label in gold & said for gold, said in outcomes)
        assert row["gold"] == sum(label in gold for gold, _ in outcomes)
        assert row["predicted"] == sum(label in said for _, said in outcomes)
        assert (row["precision"], row["recall"]) == (right / row["predicted"], right / row["gold"])
        assert row["f1_low"] <= row["f1"] <= row["f1_high"]
    assert result.by_label["f1"].mean() == pytest.approx(result.macro_f1)
    cells = Counter(
        (*gold, "several" if len(said) > 1 else next(iter(said), "none")) for gold, said in outcomes
    )
    assert +Counter(result.confusion.stack().to_dict()) == cells


@pytest.mark.parametrize(("pairs", "orientation"), [("gold", "annotated"), ("candidates", "text")])
def test_the_numbers_are_those_of_a_run(tmp_path, demo, pairs, orientation):
    """By the steps of the rules that choose pairs, import a file, score it and analyse it."""
    keys = DEMO | {"pairs": pairs, "orientation": orientation, "max_documents": 6}
    corpus, dataset = tempre.read_corpus(**keys), Dataset(**keys)
    documents = [each for each in demo if each.id in corpus.texts()]
    gold = gold_table(documents, orientation)
    asked = asked_table(choose(documents, dataset).asked, "intervals")
    tables = {name: predict_baseline(name, gold, asked) for name in FIXED_BASELINES}
    baseline = learn_baseline(dataset, bundle.DEMO_CORPUS, documents)
    tables["distance"] = baseline.predict(documents, asked)
    frames = {"predictions": guesses(corpus.pairs(), 1), "other": guesses(corpus.pairs(), 2)}
    for name, frame in frames.items():
        frame.to_csv(tmp_path / "p.csv", index=False)
        tables[name], _ = import_system(tmp_path / "p.csv", dataset, documents, asked, "", {})
    systems = [(name, "raw", table) for name, table in tables.items()]
    analysed = Analysis(gold, documents, "English").of(asked, systems)

    compared = tempre.compare(*frames.values(), corpus)
    ours = compared.first.table
    assert list(ours.index) == ["predictions", *BASELINES]
    intervals = {row["system"]: row for row in analysed["intervals"]}
    for name, row in ours.iterrows():
        evaluated = Scorer(gold).evaluate(tables[name], asked)
        expected = evaluated["scores"] | intervals[name] | evaluated["consistency"]
        assert row.to_dict() == {column: expected[column] for column in ours}
    confusion = pd.DataFrame(analysed["confusion"]).query("system == 'predictions'")
    assert compared.first.confusion.to_dict() == confusion.set_index("gold")[SAID].to_dict()
    test = analysed["comparisons"][-1]
    assert (compared.difference, compared.p) == (test["difference"], test["p"])


def test_the_command_compares_two_files_as_the_function_does(tmp_path, capsys):
    corpus = tempre.read_corpus("builtin:demo", format="i2b2", split="test")
    files = [tmp_path / "new.csv", tmp_path / "old.csv"]
    pairs = corpus.pairs()
    pairs.assign(relation=pairs["gold"]).to_csv(files[0], index=False)
    guesses(pairs, 0).to_csv(files[1], index=False)
    arguments = ["score", *files, "--corpus", "builtin:demo", "--format", "i2b2", "--split", "test"]
    found, compared = command(capsys, *arguments), tempre.compare(*files, corpus)

    assert found["comparison"] == {"difference": compared.difference, "p": compared.p}
    # The first is better on each of six documents, so 2 of the 64 swaps give as large a difference.
    assert compared.p == pytest.approx(2 / 64, abs=0.005)
    assert compared.difference == pytest.approx(1 - compared.second.f1)
    other = found["systems"]["other"] | found["intervals"]["other"]
    assert (other["f1"], (other["f1_low"], other["f1_high"])) == (
        compared.second.f1,
        compared.second.f1_interval,
    )
    assert found["by_label"]["other"] == compared.second.by_label.to_dict("index")
    assert found["confusion"]["other"] == compared.second.confusion.to_dict("index")

    main(list(map(str, arguments)))
    printed = capsys.readouterr().out
    assert f"minus F1 of other: {compared.difference:+.3f}, p = {compared.p:.4f}" in printed
    assert "{:.3f} [{:.3f}, {:.3f}]".format(other["f1"], *compared.second.f1_interval) in printed


def turned(frame):
    def inverse(cell):
        return [READINGS[name].inverse for name in cell.split(", ")]

    names = {"source": "target", "source_words": "target_words"}
    swapped = frame.rename(columns=names | {new: old for old, new in names.items()})
    return swapped.assign(relation=frame["relation"].map(inverse, na_action="ignore"))


def as_collections(kind):
    def change(frame):
        names = frame["relation"].map(lambda cell: kind(cell.split(", ")), na_action="ignore")
        return frame.assign(relation=names)

    return change


@pytest.mark.parametrize(
    "change",
    [
        turned,
        as_collections(tuple),
        as_collections(set),
        as_collections(np.array),
        lambda frame: frame.to_dict("records"),
        lambda frame: iter(frame.to_dict("records")),
        lambda frame: frame.set_index(PAIR),
        lambda frame: frame.set_index("document", drop=False),
        lambda frame: frame.sample(frac=1, random_state=0),
        lambda frame: frame.astype({"relation": "category", "document": "category"}),
        lambda frame: frame.convert_dtypes(),
        lambda frame: pd.read_csv(io.StringIO(frame.to_csv(index=False))),
    ],
)
def test_frames_as_notebooks_have_them(corpus, change):
    predictions = guesses(corpus.pairs(), 0)
    result = tempre.score(change(predictions), corpus, pairs="gold")
    assert result.table.equals(tempre.score(predictions, corpus, pairs="gold").table)


@pytest.mark.parametrize("kind", [int, float])
def test_ids_that_were_read_as_numbers(tmp_path, kind):
    marked, links = "[Fever](01), then [a biopsy](02).", [("01", "02", "before")]
    corpus = read_notes(tmp_path, note("007", marked, links), note("8", marked, links))
    predictions = corpus.pairs().assign(relation="before").astype(dict.fromkeys(PAIR, kind))
    with pytest.warns(UserWarning, match=r"matched as numbers.*predictions, row 0"):
        assert tempre.score(predictions, corpus).f1 == 1


def test_two_ids_that_became_one_number_give_a_warning(tmp_path):
    links = [("1", "2", "before"), ("1", "02", "after")]
    corpus = read_notes(tmp_path, note("n", "[Fever](1), [rash](2), [flu](02).", links))
    predictions = corpus.pairs()[PAIR].assign(relation=["before", "after"])
    assert tempre.score(predictions, corpus).f1 == 1
    with pytest.warns(UserWarning, match="the mentions 2 and 02 of the document n are the same"):
        tempre.score(predictions.astype({"target": int}), corpus)


def test_what_does_not_match_is_counted_and_warned_of_at_the_callers_line(corpus, capsys):
    predictions = corpus.pairs().assign(relation="before")
    predictions.loc[5, "target"] = "lumbago"
    with pytest.warns(UserWarning, match=r"unknown id: 1 \(first: predictions, row 5\)") as caught:
        result = tempre.score(predictions, corpus)
    assert [warning.filename for warning in caught] == [__file__]
    assert result.unmatched == {"prediction with an unknown id": 1}
    assert "unknown id: 1\n  pair that the baselines answer and the predictions do not name: 1" in (
        str(result)
    )
    assert not re.search("|".join(["lumbago", *predictions["source_words"]]), str(result))
    assert capsys.readouterr() == ("", "")


def test_words_beside_the_ids_must_be_those_of_the_mentions(corpus):
    pairs = corpus.pairs().assign(relation="before")
    mangled = pairs.assign(source_words=pairs["source_words"].str.upper() + " Ã¨")
    assert tempre.score(mangled, corpus).unmatched == {}
    mangled.loc[3, "target_words"] = "45021"
    with pytest.warns(UserWarning, match=r"that have its ids: 1 \(first: predictions, row 3"):
        tempre.score(mangled, corpus)
    renumbered = pairs.assign(source=pairs["target"], target=pairs["source"])
    for function in (tempre.score, tempre.make_consistent):
        with pytest.raises(tempre.TempreError, match=r"row 0: in .* the words are not those"):
            function(renumbered, corpus)


def test_predictions_outside_the_set_are_counted(corpus):
    candidates = corpus.pairs("candidates").assign(relation="before")
    printed = str(tempre.score(candidates, corpus, pairs="gold"))
    assert f"predicted pair outside the set gold: {candidates['gold'].isna().sum()}" in printed


def test_what_reading_drops_and_what_is_logged_become_warnings(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(logging.getLogger("tempre"), "propagate", False)
    notes = note("a", links=[*IN_ORDER, ("a", "a", "before")], split="test"), note(split="train")
    with pytest.warns(UserWarning, match=r"^1 of the corpus's 4 temporal links"):
        corpus = read_notes(tmp_path, *notes, split="test")
    assert corpus.dropped == {"link to itself": 1}
    with pytest.warns(UserWarning, match="1 notes have the id or text of a scored note"):
        tempre.score(corpus.pairs().assign(relation="before"), corpus)
    assert capsys.readouterr() == ("", "")


def test_a_relation_column_that_was_never_filled_in(corpus):
    predictions = corpus.pairs().assign(relation=np.nan)
    with pytest.warns(UserWarning, match="no pair has a predicted relation"):
        assert tempre.score(predictions, corpus).f1 == 0
    with pytest.warns(UserWarning, match="'relation' is empty in every row"):
        tempre.make_consistent(predictions, corpus, method="unique")


def test_one_document_has_no_interval_and_a_corpus_outlives_its_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(save(tmp_path, {"notes.jsonl": note()}))
    corpus = tempre.read_corpus("notes.jsonl", format="jsonl", documents=pd.Series(["n"]))
    monkeypatch.chdir("/")
    predictions = corpus.pairs().assign(relation="before")
    compared = tempre.compare(predictions, predictions.assign(relation="after"), corpus)
    assert (compared.first.f1_interval, compared.difference, compared.p) == (None, 1, 1)
    assert compared.first.table["f1_low"].dtype == float
    assert "no 95% intervals, since they need 6 documents" in str(compared.first)
    assert "no p is below 0.05" in str(compared)


def test_vague_and_conflicting_gold(tmp_path):
    links = [("a", "b", "vague"), ("b", "c", "before"), ("c", "b", "before")]
    corpus = read_notes(tmp_path, note(links=links))
    pairs = corpus.pairs()
    assert pairs["gold"].tolist() == ["vague", "after, before"]
    result = tempre.score(pairs.assign(relation=pairs["gold"]), corpus)
    assert (result.f1, list(result.confusion.index)) == (1, ["conflicting", "vague"])


def test_start_points(tmp_path):
    links = [("a", "b", "simultaneous"), *IN_ORDER[1:]]
    notes = [note(f"n{number}", links=links) for number in range(12)]
    corpus = read_notes(tmp_path, *notes, scheme="start-points")
    pairs = corpus.pairs()
    result = tempre.score(pairs.assign(relation=pairs["gold"]), corpus)
    assert (corpus.scheme, result.f1) == ("start-points", 1)
    assert list(result.by_label.index) == list(result.confusion.index) == ["before", "equal"]

    sparse = pairs.assign(relation=pairs["gold"].where(pairs["gold"] == "equal"))
    consistent = tempre.make_consistent(sparse, corpus)
    assert set(consistent.pairs["relation"]) == {"before", "after", "simultaneous"}
    assert tempre.score(consistent, corpus).consistency["timelines"] == 1
    with pytest.raises(tempre.TempreError, match="row 0: includes is a relation of intervals"):
        tempre.score(pairs.assign(relation="includes"), corpus)


def test_consistent_predictions_go_straight_into_score(corpus, tmp_path):
    predictions = guesses(corpus.pairs(), 0)
    predictions.to_csv(tmp_path / "p.csv", index=False)
    expected = tempre.enforce.enforce(predictions, "timeline", seed=3).pairs
    for given in (predictions, tmp_path / "p.csv"):
        for known in (corpus, None):
            consistent = tempre.make_consistent(given, known, method="timeline", seed=3)
            assert consistent.pairs.equals(expected)
    assert tempre.score(predictions, corpus).consistency["timelines"] < 1
    for given in (consistent, consistent.pairs, tempre.make_consistent(consistent)):
        assert tempre.score(given, corpus).consistency["timelines"] == 1


def test_a_systems_own_ids_become_the_corpuss_before_enforcement(tmp_path):
    swapped = i2b2().replace('"E0"', '"E"').replace('"E1"', '"E0"').replace('"E"', '"E1"')
    save(tmp_path, {"gold/1.xml": i2b2(), "own/1.xml": swapped})
    corpus = tempre.read_corpus(tmp_path / "gold", format="i2b2")
    consistent = tempre.make_consistent(tmp_path / "own", corpus)
    assert (len(consistent.pairs), tempre.score(consistent, corpus).f1) == (len(I2B2_LINKS), 1)


def test_a_labs_name_that_means_the_opposite_of_ours(tmp_path):
    standoff = "T1\tEvent 0 5\tFever\nT2\tEvent 7 11\trash\nR1\tBEFORE Arg1:T1 Arg2:T2\n"
    save(tmp_path, {"n.txt": "Fever, rash.", "n.ann": standoff})
    corpus = tempre.read_corpus(tmp_path, format="brat", link_types={"BEFORE": "after"})
    predictions = corpus.pairs().assign(relation="BEFORE")
    with pytest.warns(UserWarning, match="'before' is read as 'link_types' says"):
        assert tempre.score(predictions, corpus).f1 == 1
    consistent = tempre.make_consistent(predictions, corpus)
    assert consistent.pairs["relation"].tolist() == ["after"]
    wrong = tempre.make_consistent(predictions)
    assert [tempre.score(each, corpus).f1 for each in (consistent, wrong)] == [1, 0]


def test_notes_without_links_have_candidates_and_no_scores(tmp_path):
    corpus = read_notes(tmp_path, note(links=[]), candidate_rules=["consecutive"])
    predictions = corpus.pairs().assign(relation="before")
    assert (predictions["target"].tolist(), predictions["gold"].count()) == (["b", "c"], 0)
    assert len(tempre.make_consistent(predictions, corpus).pairs) == 2
    with pytest.raises(tempre.TempreError, match="has no links, so nothing can be scored"):
        tempre.score(predictions, corpus)
    with pytest.raises(tempre.TempreError, match="no gold pairs; choose the pair set 'candidates'"):
        corpus.pairs("gold")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda p, c: tempre.score(c.pairs(), c), "no column 'relation'.*'gold' holds the corpus"),
        (lambda p, c: tempre.make_consistent(c.pairs()), "no column 'relation'"),
        (lambda p, c: tempre.score(c, p), "corpus: give what tempre.read_corpus returns"),
        (lambda p, c: tempre.make_consistent(p, "ilp"), "corpus: give what"),
        (lambda p, c: tempre.score(p["relation"], c), "give a DataFrame, or a dict for each row"),
        (lambda p, c: tempre.score(p[:0], c), "predictions: no prediction names a document"),
        (lambda p, c: tempre.make_consistent(p[:0]), "there are no rows"),
        (lambda p, c: tempre.score("absent.csv", c), "cannot read absent.csv"),
        (lambda p, c: tempre.compare(p, p.assign(relation=1), c), "second, row 0: unknown relat"),
        (
            lambda p, c: tempre.score(p.set_index("source_sentence").assign(relation="x"), c),
            "^predictions, row at position 0: unknown relation; choose",
        ),
        (lambda p, c: tempre.score(p, c, pairs="candidate"), "did you mean 'candidates'"),
        (lambda p, c: c.pairs("listed"), "'listed' and a 'pair_list' go together"),
        (lambda p, c: tempre.make_consistent(p, method="time"), "did you mean 'timeline'"),
        (lambda p, c: tempre.read_corpus("absent", format="i2b2"), "cannot read .*absent"),
        (lambda p, c: tempre.read_corpus(None, format="e3c"), "names the corpus's folder"),
        (lambda p, c: tempre.read_corpus(".", format="e3c", splitt="a"), "did you mean 'split'"),
    ],
)
def test_bad_input_is_named(corpus, call, message):
    with pytest.raises(tempre.TempreError, match=message):
        call(corpus.pairs().assign(relation="before"), corpus)


def test_the_guides_code_runs(capsys):
    blocks = re.findall(r"(?s)```python\n(.*?)```", (bundle.ROOT / "docs/python.md").read_text())
    names = {}
    exec("\n".join(blocks), names)
    assert names["comparison"].second.f1 == names["result"].f1 > 0.4
    assert names["on_candidates"].table["f1"]["word-order"] == names["on_candidates"].f1
    assert str(names["result"]) in capsys.readouterr().out


def test_the_example_notebook_runs_in_a_kernel(tmp_path, monkeypatch):
    notebook = nbformat.read(bundle.ROOT / "examples/scoring.ipynb", as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert {output.output_type for output in outputs} == {"execute_result"}
    corpus, _, result, _, _, comparison = (output.data["text/plain"] for output in outputs)
    assert "documents: 6" in corpus
    assert re.search(r"predictions +0\.500 \[0\.\d+, 0\.\d+\].* 0\.875\n", result)
    assert "F1 of first minus F1 of second: " in comparison
    assert re.search(r"\nfirst .* 1\.000 +1\.000\n", comparison)
