"""Prompts, the runner and the journal. The scripted backend stands in only to inject faults."""

import json
from dataclasses import replace

import pytest
from tiny import TEXT, assert_same, note, tiny_backend

from tempre.backends.interface import Generate, Reply
from tempre.backends.weights import Weights
from tempre.config import Model, Prompt
from tempre.errors import TempreError
from tempre.pairs.gold import gold_pairs
from tempre.util.digests import digest
from tempre.zeroshot.journal import Journal
from tempre.zeroshot.provenance import account
from tempre.zeroshot.replies import Exchange, Transcript, read_replies, write_replies
from tempre.zeroshot.reply_predictions import count_answers, predict
from tempre.zeroshot.runner import ask_documents
from tempre.zeroshot.shards import split
from tempre.zeroshot.strategies import make_strategy

NOTE = note()
PAIRS = gold_pairs(NOTE)


def asked(documents):
    return {document.id: gold_pairs(document) for document in documents}


QUESTIONS = [
    "Did fever start before Monday started and end before Monday ended? Answer with Yes or No.",
    "Did fever start after Monday started and end after Monday ended? Answer with Yes or No.",
    "Did Monday start and end while fever was happening? Answer with Yes or No.",
    "Did fever start and end while Monday was happening? Answer with Yes or No.",
    "Did fever and Monday start and end at the same time? Answer with Yes or No.",
]


def test_batchqa_is_the_papers():
    strategy = make_strategy(Prompt(strategy="batchqa", order="fixed"))
    instruction = "Given document D, answer the following questions ONLY with Yes or No."
    expected = "\n".join([TEXT, "", instruction, *QUESTIONS])
    assert strategy.next_turn(NOTE, PAIRS[0], []).message == expected
    assert strategy.next_turn(NOTE, PAIRS[0], ["Yes"]) is None


@pytest.mark.parametrize(
    ("first", "lead"),
    [
        ("Yes", "In that event, "),
        ("**yes**, per the note.", "In that event, "),
        ("No", ""),
        ("", ""),
    ],
)
def test_cot_is_the_papers(first, lead):
    strategy = make_strategy(Prompt(strategy="cot", order="fixed"))
    replies = [first, *["Yes"] * 5]
    opening, *turns, end = (strategy.next_turn(NOTE, PAIRS[0], replies[:n]) for n in range(7))
    assert opening.message == (
        f"{TEXT}\n\nGiven the document D, are fever and Monday referring to the same event? "
        "Answer ONLY with Yes or No."
    )
    assert [turn.message for turn in turns] == [lead + question for question in QUESTIONS]
    assert end is None


def test_the_order_depends_on_seed_and_pair_alone():
    def orders(seed, pairs):
        strategy = make_strategy(Prompt(strategy="batchqa", seed=seed))
        return [tuple(strategy.next_turn(NOTE, pair, []).questions) for pair in pairs]

    assert orders(0, PAIRS) == orders(0, PAIRS[::-1])[::-1] != orders(1, PAIRS)
    assert len(set(orders(0, PAIRS))) > 1


def test_template_syntax_in_a_note_stays_text():
    document = note("{{ 7*7 }} and {% raw %} <b>&", ("{{ 7*7 }}", "{% raw %}", "<b>&"))
    turn = make_strategy(Prompt(strategy="cot")).next_turn(document, gold_pairs(document)[0], [])
    assert turn.message.startswith(document.text)
    assert "are {{ 7*7 }} and {% raw %} referring" in turn.message


class Faulty:
    """A real backend that is killed, or fails, at its nth call."""

    def __init__(self, backend, at=None, failure=None):
        self.capacity, self.backend, self.at, self.failure = backend.capacity, backend, at, failure
        self.calls = []

    def answer(self, conversations, decoding):
        if len(self.calls) == self.at and not self.failure:
            raise KeyboardInterrupt
        self.calls.append(conversations)
        if len(self.calls) - 1 == self.at:
            return [Reply("", "failed", failure=self.failure)] * len(conversations)
        return self.backend.answer(conversations, decoding)


def run(backend, folder):
    strategy = make_strategy(Prompt(strategy="cot", answers="score"))
    journal = Journal(folder, {"id": "tiny"}, strategy.decoding, NOTE.text)
    (answered,) = ask_documents([(NOTE, PAIRS, journal)], strategy, lambda: backend)
    return [dialogue.transcript() for dialogue in answered]


def replies(transcripts):
    return [exchange.reply for each in transcripts for exchange in each.exchanges]


@pytest.mark.parametrize("killed_at", [1, 6, 9])
def test_a_killed_job_asks_only_what_it_had_not_written(tokenizer, tmp_path, killed_at):
    backend = tiny_backend(tokenizer, token_budget=700)
    whole, killed, resumed = Faulty(backend), Faulty(backend, killed_at), Faulty(backend)
    expected = run(whole, tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        run(killed, tmp_path / "killed")
    (file,) = (tmp_path / "killed").rglob("*.jsonl")
    file.write_bytes(file.read_bytes()[:-20])

    assert_same(replies(run(resumed, tmp_path / "killed")), replies(expected))
    asked = [sum(map(len, each.calls)) for each in (whole, killed, resumed)]
    assert asked[1] + asked[2] == asked[0] + 1
    assert_same(replies(run(None, tmp_path / "killed")), replies(expected))


def test_a_failure_ends_its_conversation_and_is_tried_again(tokenizer, tmp_path):
    backend = tiny_backend(tokenizer)
    transcripts = run(Faulty(backend, 3, "prompt_too_long"), tmp_path)
    counts = count_answers(predict(transcripts), transcripts)
    assert (counts["yes"] + counts["no"], counts["failed"], counts["prompt_too_long"]) == (
        10,
        15,
        5,
    )
    again = Faulty(backend)
    assert len(replies(run(again, tmp_path))) == 30
    assert sum(map(len, again.calls)) == 15


def test_the_journal_keeps_models_and_decodings_apart_and_holds_no_prompt(tmp_path):
    Journal(tmp_path, {"id": "a"}, Generate(8), TEXT).add({(TEXT,): Reply("Yes")})
    assert Journal(tmp_path, {"id": "a"}, Generate(8), TEXT).get((TEXT,)) == Reply("Yes")
    assert Journal(tmp_path, {"id": "b"}, Generate(8), TEXT).get((TEXT,)) is None
    assert Journal(tmp_path, {"id": "a"}, Generate(9), TEXT).get((TEXT,)) is None
    assert "fever" not in next(tmp_path.rglob("*.jsonl")).read_text()


@pytest.mark.parametrize(
    ("line", "message"), [("{oops", "line 1: damaged"), ('{"format": 8}', "format 8; upgrade")]
)
def test_an_unreadable_journal_line_is_named(tmp_path, line, message):
    Journal(tmp_path, {}, Generate(8), TEXT).add({("q",): Reply("Yes")})
    file = next(tmp_path.rglob("*.jsonl"))
    file.write_text(f"{line}\n{file.read_text()}")
    with pytest.raises(TempreError, match=message):
        Journal(tmp_path, {}, Generate(8), TEXT)


def test_format_1_opens_whole(tmp_path):
    old = {"text": "Yes", "stop": "end", "logprobs": [[-1.0, -2.0]], "prompt_tokens": 9}
    old |= {"reply_tokens": 1, "failure": None}
    folder = tmp_path / "fbdd26fa4c39086c2459/86a431bb16ad4fc733f6"
    folder.mkdir(parents=True)
    (folder / "1.jsonl").write_text(json.dumps({"format": 1, "key": digest(["q"])} | old) + "\n")
    identity = Weights("a/b", "c0ffee").identity(Model(id="a/b"))
    assert Journal(tmp_path, identity, Generate(8), "note").get(("q",)) == Reply(**old)

    pair = {"format": 1, "document": "d", "source": "a", "target": "b"}
    turn = {"questions": {"before": "q"}, "reply": old}
    (tmp_path / "shard").write_text(json.dumps(pair | {"exchanges": [turn]}))
    used = account(read_replies([tmp_path / "shard"]), Model(id="a/b"), tmp_path)
    assert (used["prompt_tokens"], used["seconds"], used["hardware"]) == (9, None, "not recorded")


def test_shards_are_balanced_by_tokens_and_not_by_pairs():
    long = replace(NOTE, id="long", text=TEXT * 100)
    short = [replace(NOTE, id=f"short-{n}") for n in range(5)]
    shards = split([*short, long], asked([*short, long]), Prompt(strategy="batchqa"), 2)
    assert [len(shard) for shard in shards] == [1, 5]


def test_answers_land_on_the_relation_that_was_asked(tmp_path):
    asked = dict.fromkeys(["simultaneous", "after", "before", "includes", "is_included"], "q?")
    text = Reply("1. Yes\n2. No\n3. Unknown\n4. Yes", stop="length")
    scored = replace(text, logprobs=[[-1.0, -1.0 - n] for n in (-2, -1, 1, -3, -900)], stop="end")
    written = [
        Transcript("d", [("a", t)], [Exchange(asked, r)]) for t, r in [("b", text), ("c", scored)]
    ]
    write_replies(written, tmp_path / "shard")
    assert json.loads((tmp_path / "shard").read_text().splitlines()[0])["format"] == 6

    table = predict(read_replies([tmp_path / "shard"]))
    assert table["relations"].tolist() == [["includes", "simultaneous"], ["before"]]
    assert table["p_before"].isna().tolist() == [True, False]
    assert table["p_before"][1] == pytest.approx(0.7310586)
    assert count_answers(table, written) == {
        **{"yes": 3, "no": 5, "uncertain": 1, "unparsed": 1, "failed": 0},
        **{"replies": 2, "cut_off": 1, "prompt_too_long": 0, "refused": 0, "empty": 0},
    }


@pytest.mark.parametrize("count", [1, 5, 20])
def test_shards_hold_every_document_once(demo, count):
    shards = split(demo, asked(demo), Prompt(strategy="cot"), count)
    assert sorted(doc.id for shard in shards for doc, _ in shard) == [doc.id for doc in demo]
    assert max(map(len, shards)) - min(map(len, shards)) <= 1
