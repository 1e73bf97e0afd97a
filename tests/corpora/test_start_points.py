"""OmniTemp's JSON, and the label scheme from a corpus through prompts to scores."""

import json
import random
from itertools import combinations, product

import pandas as pd
import pytest
from conftest import outside_corpus
from notes import command, read, save, surfaces
from runs import configure, tempre

from tempre.config import Dataset, Prompt
from tempre.core.relations import SCHEME_RELATIONS, compose
from tempre.core.tables import prediction_table, read_table, scheme_of
from tempre.corpora import jsonl
from tempre.errors import TempreError
from tempre.evaluation import Scorer
from tempre.evaluation.baselines import predict_baseline
from tempre.evaluation.consistency import consistency
from tempre.pairs.corpus_counts import summarise
from tempre.pairs.gold import gold_pairs
from tempre.pairs.published_counts import statistics
from tempre.pairs.tables import gold_table
from tempre.report.browser.cases import Cases
from tempre.report.tables.relations import composition
from tempre.zeroshot.choice_answers import parse_choice
from tempre.zeroshot.prompt_templates import digest_templates
from tempre.zeroshot.strategies import PromptInputs, make_strategy

THREE = SCHEME_RELATIONS["start-points"]
TOKENS = ["A", "shop", "opened", ",", "shut", "it", "down", "and", "burned", "."]


def news(*relations, shift=0):
    mentions = [
        ("1", [2], "main"),
        (2, [4, 6], "main"),
        ("3", [8], "main"),
        ("4", [1], "not_event"),
    ]
    pairs = zip(["12", "32", "13"], relations or ("BEFORE", "equal", "uncertain"), strict=True)
    return json.dumps(
        {
            "tokens": ["–"] * shift + TOKENS,
            "allMentions": [
                {
                    "m_id": id,
                    "tokens_ids": own,
                    "tokens": " ".join(TOKENS[n] for n in own),
                    "axisType": axis,
                }
                for id, own, axis in mentions
            ],
            "allPairs": [{"_firstId": a, "_secondId": b, "_relation": r} for (a, b), r in pairs],
        },
        indent=1,
    )


@pytest.fixture
def folder(tmp_path):
    return save(tmp_path / "news", {"test/a.JSON": "\ufeff" + news().replace("\n", "\r\n")})


@pytest.fixture
def document(folder):
    return read(folder, "omnitemp").documents[0]


def test_the_reader_declares_start_points(folder, document, tmp_path):
    assert surfaces(document) == ["opened", "shut … down", "burned"]
    summary = summarise(read(folder, "omnitemp", split="test"))
    assert (summary["labels"], summary["vague_pairs"]) == ({"before": 1, "after": 0, "equal": 1}, 1)
    jsonl.write([document], path := tmp_path / "notes.jsonl")
    assert jsonl.load(path) == read(path, "jsonl").documents == [document]
    assert scheme_of(gold_table([document])) == "start-points"
    assert read(folder, "omnitemp", scheme="intervals").documents[0].scheme == "intervals"


def test_inclusion_in_any_split_means_intervals(folder):
    save(folder, {"train/b.json": news("includes", "vague", "after")})
    assert read(folder, "omnitemp", split="test").documents[0].scheme == "intervals"
    with pytest.raises(TempreError, match=r"b\.json: the link from '1' to '2' is includes"):
        read(folder, "omnitemp", scheme="start-points")


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (news(shift=1), "most mentions, such as '1'"),
        (news()[:-1], r"line \d+, column 1: not JSON"),
        ('{"tokens": []}', "allMentions: this key is required"),
        ("[]", "expected keys"),
    ],
    ids=["shifted", "cut", "other keys", "a list"],
)
def test_faults_of_the_json(tmp_path, content, fault):
    with pytest.raises(TempreError, match=rf"a\.json.*{fault}"):
        read(save(tmp_path, {"a.json": content}), "omnitemp")


@pytest.mark.parametrize(("name", "split"), [*product(["omnitemp", "matres"], ["train", "test"])])
def test_the_counts_of_the_real_corpora(name, split):
    path = outside_corpus(name, "the corpus in OmniTemp's JSON")
    dataset = Dataset(format="omnitemp", path=str(path), split=split)
    rows = statistics(dataset, summarise(read(path, "omnitemp", split=split)), [])
    assert [row["differs"] for row in rows if row["published"]] == [False] * 6


def relate(first, second):
    return THREE[0] if first < second else THREE[1] if first > second else THREE[2]


def test_the_table_is_that_of_points():
    points = {(relate(i, j), relate(j, k), relate(i, k)) for i, j, k in product(range(3), repeat=3)}
    table = {(a, b, c) for a, b in product(THREE, THREE) for c in compose(a, b, "start-points")}
    assert table == points
    assert composition("start-points").set_index("relation").loc["equal", "equal"] == "equal"


def test_triangles_and_timelines_agree_with_brute_force():
    chance, pairs = random.Random(0), list(combinations(range(4), 2))
    orders = [
        {(a, b): relate(at[a], at[b]) for a, b in pairs} for at in product(range(4), repeat=4)
    ]

    def is_possible(said):
        return any(said.items() <= order.items() for order in orders)

    for _ in range(150):
        said = {pair: chance.choice(THREE) for pair in chance.sample(pairs, chance.randint(3, 6))}
        rows = [("d", str(a), str(b), [relation]) for (a, b), relation in said.items()]
        found = consistency(
            pd.DataFrame(rows, columns=["document", "source", "target", "relations"])
        )
        sides = ([*combinations(corners, 2)] for corners in combinations(range(4), 3))
        holds = [is_possible({p: said[p] for p in own}) for own in sides if {*own} <= said.keys()]
        assert found["timelines"] == is_possible(said)
        assert found["transitivity"] == (sum(holds) / len(holds) if holds else None)


@pytest.mark.parametrize(("name", "turns"), [("batchqa", 1), ("cot", 4), ("choice", 1)])
def test_prompts_ask_only_of_starts(document, name, turns):
    prompt = Prompt(strategy=name, answers="score", instructions=["uniqueness", "transitivity"])
    strategy, asked = (
        make_strategy(prompt, PromptInputs(None, [document]), scheme="start-points"),
        [],
    )
    while turn := strategy.next_turn(document, gold_pairs(document)[0], ["No"] * len(asked)):
        asked.append(turn)
    assert len(asked) == turns
    assert {name for turn in asked for name in turn.questions} - {"which", "same_event"} == {*THREE}
    assert not any(word in turn.message for turn in asked for word in ("ended", "five", "includ"))
    shape = len(strategy.decoding.leads), len(strategy.decoding.choices)
    assert shape == {"batchqa": (3, 2), "cot": (1, 2), "choice": (1, 3)}[name]
    assert digest_templates(prompt, "start-points") != digest_templates(prompt)


def test_a_letter_without_a_statement_is_no_answer():
    assert parse_choice("D", ["one", "two", "three"]) == ["unparsed"] * 3


def test_only_the_question_of_a_choice_must_name_the_mentions(document):
    prompt = Prompt(strategy="choice", questions={"before": "The first came first."})
    turn = make_strategy(prompt).next_turn(document, gold_pairs(document)[0], [])
    assert "The first came first." in turn.message
    for strategy, name in (("choice", "which"), ("batchqa", "before")):
        with pytest.raises(TempreError, match=f"the question '{name}' needs"):
            make_strategy(Prompt(strategy=strategy, questions={name: "Which came first?"}))


def test_equal_is_scored_and_inclusion_is_refused(folder, tmp_path, capsys):
    def score(relation):
        rows = f"document,source,target,relation\na,1,2,before\na,2,3,{relation}"
        path = save(tmp_path, {"p.csv": rows}) / "p.csv"
        return command(capsys, "score", path, "--corpus", folder, "--format", "omnitemp")["systems"]

    own = score("Equal")["predictions"]
    assert (own["f1"], [name for name in own if "five" in name]) == (1, [])
    with pytest.raises(SystemExit, match="line 3: includes is a relation of intervals"):
        score("includes")
    found = command(
        capsys, "score", folder / "test/a.JSON", "--corpus", folder, "--format", "omnitemp"
    )
    assert found["systems"]["predictions"]["f1"] == 1


def test_baselines_and_the_browser_follow_the_scheme(document):
    gold = gold_table([document])
    every = prediction_table(predict_baseline("all-yes", gold, gold))
    assert Cases(gold, every).of(document)["pairs"][0]["said"] == ["before", "after", "equal"]
    with pytest.raises(TempreError, match="no start point includes another"):
        Scorer(gold).evaluate(every.assign(relations=[["is_included"]] * 3), gold)


@pytest.mark.slow
def test_a_run_asks_three_questions_and_warns_of_dropped_links(folder, tmp_path, server):
    save(folder, {"test/b.json": news("before", "soon", "later")})
    configure(
        tmp_path,
        datasets={"news": {"format": "omnitemp", "path": "news"}},
        models={"api": {"backend": "openai", "id": "fake", "base_url": server.url}},
        prompts={"cot": {"strategy": "cot", "answers": "score"}},
    )
    output = tempre(tmp_path, "--", predictions := "results/news/predictions/api+cot/raw.parquet")
    assert "news: WARNING: 2 of the corpus's 6 temporal links" in output
    answers = read_table(tmp_path / "out dir" / predictions).filter(like="answer_").count()
    assert answers.tolist() == [4, 4, 0, 0, 4]
