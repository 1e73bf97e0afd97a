"""Reasoning is never read as the answer, and a job whose replies are of no use stops early."""

import math

import pytest
from fake_server import completion
from tiny import job, save_tiny

from tempre.backends.interface import Reply
from tempre.backends.reasoning import KNOWN_REASONING, Reasoning
from tempre.backends.transformers.chat_tokens import Chat
from tempre.config import Model, Prompt
from tempre.config.model import Markers
from tempre.core.relations import Relation
from tempre.errors import TempreError
from tempre.pairs.gold import gold_pairs
from tempre.zeroshot.choice_answers import parse_choice
from tempre.zeroshot.first_replies import FIRST_REPLIES
from tempre.zeroshot.replies import Exchange, Transcript
from tempre.zeroshot.reply_predictions import predict
from tempre.zeroshot.reply_reading import read_exchange
from tempre.zeroshot.yes_no_answers import parse_answers

DRAFT = "The cough is listed first, so the answer is Yes. But its date is the later one."
FIVE = [f"Question {number}?" for number in "abcde"]
FORMS = [
    "<think>{}</think>{}",
    "<THINKING>\n{}\n</THINKING>\n\n{}",
    "<think>{}</think>\n<answer>\n{}\n</answer>",
    "<think>{}</think>\n<response>\n{}\n</response>",
    "[THINK]{}[/THINK]{}",
    "<seed:think>{}</seed:think>{}",
    "<mm:think>{}</mm:think>{}",
    "<think:opensource>{}</think:opensource>{}",
    "<ifm|think_fast>{}</ifm|think_fast>{}",
    "<unused94>thought\n{}<unused95>{}",
    "<|channel>thought\n{}<channel|>{}<turn|>",
    "<|channel|>analysis<|message|>{}<|end|><|start|>assistant<|channel|>final<|message|>{}",
    "analysis{}assistantfinal{}",
    "<|inner_prefix|>{}<|inner_suffix|>{}",
    "Here are my reasoning steps:\n{}\n[BEGIN FINAL RESPONSE]\n{}\n[END FINAL RESPONSE]",
    "<|START_THINKING|>{}<|END_THINKING|><|START_RESPONSE|>{}<|END_RESPONSE|>",
    "Here is my thought process: {} Here's my response: {}",
    "<|content_thinking|>{}<|end_message|><|content_text|>{}<|end_message|>",
    "◁think▷{}◁/think▷{}",
    "<|open|>think<|sep|>{}<|close|>think<|sep|><|open|>response<|sep|>{}<|close|>response<|sep|>",
    " to=self<|message|>{}<|eom|><|start|>assistant to=user<|message|>{}",
    "<|plamo:begin_think:plamo|>{}<|plamo:end_think:plamo|>{}",
    "<|begin_of_thought|>{}<|end_of_thought|><|begin_of_solution|>{}<|end_of_solution|>",
    "<|think|>{}<|end|><|begin|>assistant<|content|>{}",
]


def numbered(words):
    return "\n".join(f"{number}. {word}" for number, word in enumerate(words.split(), start=1))


@pytest.mark.parametrize("form", FORMS)
def test_only_what_follows_the_reasoning_is_read(form):
    assert parse_answers(form.format(DRAFT, "No"), FIVE[:1]) == ["no"]
    five = form.format(numbered("No Yes Yes Yes Yes"), numbered("Yes No No No No"))
    assert parse_answers(five, FIVE) == ["yes", "no", "no", "no", "no"]
    assert parse_choice(form.format("The answer is A.", "C"), FIVE).index("yes") == 2
    cut_off = Exchange({"before": FIVE[0]}, Reply(form.split("{}")[0] + DRAFT, "length"))
    assert read_exchange(cut_off, KNOWN_REASONING)["before"].answer == "unparsed"


@pytest.mark.parametrize(
    "reply",
    [
        *("Analysis of both dates puts it later. No.", "analysis: No", "finalNo"),
        "No. Here's my thought process: the rash came first.",
        "No. Here is my response: the rash came first.",
        "Here are my reasoning steps:\n- The rash came first.\nFinal answer: No",
    ],
)
def test_an_ordinary_word_is_no_marker(reply):
    assert parse_answers(reply, FIVE[:1]) == ["no"]


def test_a_model_can_name_its_own_markers():
    both, end_only = Reasoning(Markers(start="(*", end="*)")), Reasoning(Markers(end="=>"))
    assert parse_answers(f"(* {DRAFT} *) No", FIVE[:1], both) == ["no"]
    assert parse_answers(f"(* {DRAFT}", FIVE[:1], both) == ["unparsed"]
    assert parse_answers("No", FIVE[:1], both) == ["no"]
    assert parse_answers(f"{DRAFT} => No", FIVE[:1], end_only) == ["no"]
    assert parse_answers(DRAFT, FIVE[:1], end_only) == ["unparsed"]
    with pytest.raises(ValueError, match="must differ"):
        Markers(start="##", end="##")


@pytest.mark.parametrize(
    ("ending", "opened"),
    [
        ("<think>\n", "<think>"),
        ("<seed:think>", "<seed:think>"),
        ("<|channel>thought\n", "<|channel>"),
        ("\nHere are my reasoning steps:\n", "Here are my reasoning steps:"),
        ("<think>\n\n</think>\n\n", ""),
        ("<|channel>thought\n<channel|>", ""),
        ("Reason within <think> tags. Assistant:", ""),
    ],
)
def test_a_reply_keeps_the_marker_that_its_template_opened(tokenizer, ending, opened):
    model = Model(id="tiny", chat_template="{{ messages[0].content }}{{ '" + ending + "' }}")
    chat = Chat(tokenizer, model, seq2seq=False)
    assert chat.text(chat.tokens("Yes")) == f"{opened}Yes"


@pytest.mark.parametrize(("finished", "read"), [(f"{DRAFT}</think>No", "unparsed"), ("No", "yes")])
def test_reasoning_that_a_servers_template_opened_is_known_from_the_other_replies(finished, read):
    replies = [Reply(finished), Reply(finished), Reply(DRAFT, "length")]
    transcripts = [
        Transcript("note", [("a", str(number))], [Exchange({Relation.BEFORE: "Before?"}, reply)])
        for number, reply in enumerate(replies)
    ]
    assert [*predict(transcripts)["answer_before"]] == ["no", "no", read]


@pytest.mark.parametrize(("together", "answer"), [(1e-9, "unparsed"), (0.01, "no")])
def test_scores_are_read_only_where_an_answer_is_likely_enough(together, answer, caplog):
    scores = [math.log(0.39 * together), math.log(0.61 * together)]
    exchange = Exchange({Relation.BEFORE: "Before?"}, Reply("No", logprobs=[scores]))
    (row,) = predict([Transcript("note", [("a", "b")], [exchange])]).to_dict("records")
    assert row["answer_before"] == answer
    assert (row["p_before"] == pytest.approx(0.39)) == (answer == "no")
    assert ("begins its reply with something else" in caplog.text) == (answer == "unparsed")

    letters = Reply("A", logprobs=[[math.log(together / 5)] * 5])
    choice = Exchange({"which": "Which?"} | dict(zip(Relation, FIVE, strict=True)), letters)
    assert read_exchange(choice, KNOWN_REASONING)[Relation.AFTER].answer == answer


@pytest.fixture
def ask(server, demo, tmp_path):
    def ask(prompt, **settings):
        model = Model(backend="openai", id="fake", base_url=server.url, concurrency=2, **settings)
        shard = [(each, gold_pairs(each)) for each in demo[:2]]
        return job(model, Prompt(**prompt), tmp_path, shard).transcripts()

    return ask


def writes(text, finish_reason="stop"):
    return {"message": {"content": text}, "finish_reason": finish_reason}


TOP = [{"token": "<think>", "logprob": 0}, {"token": "No", "logprob": -21}]
BEGINS_TO_THINK = {"logprobs": {"content": [TOP[0] | {"top_logprobs": TOP}]}}
COT, BATCHQA = {"strategy": "cot"}, {"strategy": "batchqa"}


@pytest.mark.parametrize(
    ("prompt", "choice", "cure"),
    [
        (COT, writes(None, "length"), "cut off.*raise the prompt's 'max_new_tokens'"),
        (COT, writes(f"<think>{DRAFT}", "length"), "cut off.*'max_new_tokens'"),
        (COT, writes(DRAFT, "length"), "cut off"),
        (BATCHQA, writes(numbered("Yes No"), "length"), "cut off"),
        (COT, writes(""), "empty.*'max_new_tokens'"),
        (BATCHQA, writes("The patient is well."), "unparsed.*'answers: score'"),
        (
            COT | {"answers": "score"},
            BEGINS_TO_THINK,
            "such as reasoning; give it a 'thinking_budget'",
        ),
    ],
)
def test_a_hopeless_job_stops_within_its_first_replies(ask, server, prompt, choice, cure, caplog):
    server.fault = lambda number, request: completion(request, **choice)
    with pytest.raises(TempreError, match=f"{cure}.*'stop_early: false'"):
        ask(prompt)
    paid = len(server.requests)
    assert FIRST_REPLIES <= paid <= FIRST_REPLIES + 2
    with pytest.raises(TempreError, match=cure):
        ask(prompt)
    assert len(server.requests) == paid

    everything = ask(prompt, stop_early=False)
    assert len(server.requests) > paid
    assert "is of use" in caplog.text
    assert ask(prompt) == everything  # With nothing left to pay for, there is nothing to stop.


def test_a_job_goes_on_if_its_replies_answer_before_they_are_cut_off(ask, server):
    chatty = writes("Yes, because the note says so. " + "And more. " * 20, "length")
    server.fault = lambda number, request: completion(request, **chatty)
    assert {*predict(ask(COT))["answer_before"]} == {"yes"}


def test_a_model_in_the_job_stops_early_too(tokenizer, demo, tmp_path):
    model = Model(
        id=str(save_tiny(tmp_path / "tiny", tokenizer)), stop_early=True, token_budget=3000
    )
    shard = [(each, gold_pairs(each)) for each in demo]
    with pytest.raises(TempreError, match="replies is of use"):
        job(model, Prompt(strategy="batchqa", max_new_tokens=2), tmp_path, shard).transcripts()
    assert 1 <= len([*tmp_path.glob("*/*/*.jsonl")]) <= 2 < len(shard)


def test_later_questions_follow_the_answer_after_a_models_own_markers(ask, server):
    server.fault = lambda number, request: completion(request, **writes(f"(* {DRAFT} *) No"))
    ask(COT, reasoning_markers={"start": "(*", "end": "*)"})
    assert not any("In that event" in each["messages"][-1]["content"] for each in server.requests)
    ask(COT)
    assert "In that event" in server.requests[-1]["messages"][-1]["content"]
