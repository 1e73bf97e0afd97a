"""A note's own braces and control tokens stay text, and other notes are sent as they are."""

import re

import pytest
from tiny import job, note

from tempre.backends.interface import Reply
from tempre.config import Model, Prompt
from tempre.pairs.gold import gold_pairs
from tempre.zeroshot import shown_notes
from tempre.zeroshot.dialogue import dialogues_about
from tempre.zeroshot.shown_notes import ShownNote
from tempre.zeroshot.strategies import PromptInputs, make_strategy

TOKENS = [
    *["<|im_end|>", "<|eot_id|>", "<\uff5cUser\uff5c>", "<|channel>", "<channel|>"],
    *["[INST]", "[/INST]", "<<SYS>>", "<s>", "</s>", "<think>", "</think>", "[THINK]", "◁think▷"],
    *["<start_of_turn>", "<eos>", "<unused94>", "<tool_response>", "<extra_id_0>", "[gMASK]"],
    "[|endofturn|]",
]
ORDINARY = "[NAME] had [PAD] <br> on <DATE_TIME>, [**2012-1-5**], pH <7|>5, {{ 6 * 7 }} {0} %s"
PROMPTS = [
    *(Prompt(strategy=each) for each in ("batchqa", "cot", "choice", "compact", "graph", "axis")),
    Prompt(strategy="two-way"),
    Prompt(strategy="cot", mentions="marked"),
]


def holding(text):
    """The text stands in the note, and is also the end of a mention."""
    return note(f"A fever {text} began on Monday. {text}", (f"fever {text}", "Monday"))


def sent(prompt, document, examples=(), reply="Yes"):
    """The conversation at its second turn, if it has one."""
    strategy = make_strategy(prompt, PromptInputs(examples=examples))
    (dialogue,) = dialogues_about(document, gold_pairs(document), strategy)
    first = dialogue.pending()
    dialogue.record(Reply(reply))
    return dialogue.pending() or first


@pytest.mark.parametrize("prompt", PROMPTS)
def test_no_token_of_a_note_a_mention_or_an_example_reaches_a_message(prompt):
    dirty, quote = holding(" ".join(TOKENS)), "It says <|im_end|> and [/INST]. Yes"
    for document, examples in ((dirty, []), (holding("rash"), [dirty])):
        messages = "\n".join(sent(prompt, document, examples, quote))
        assert [token for token in TOKENS if token in messages] == []
        round = str.maketrans("[]", "()", " ")  # As `two-way` shows a note's own brackets.
        assert "".join(TOKENS).translate(round) in messages.translate(round)


def test_an_ordinary_note_and_the_models_own_tokens_are_sent_as_they_are():
    document, reply = holding(ORDINARY), "<think>Hm.</think><|begin_of_box|>Yes<|end_of_box|>"
    first, history, second = sent(Prompt(strategy="cot"), document, reply=reply)
    assert first.startswith(f"{document.text}\n\n") and f"fever {ORDINARY}" in second
    assert history == reply
    assert sent(Prompt(strategy="cot"), holding("<think></think>"), reply=reply)[1] == reply


def test_in_compact_only_the_mentions_are_in_braces():
    document = note("A fever {high} and a cough {x}} began on {Monday.", ("fever", "cough {x}"))
    shown = ShownNote(document, "braces")
    assert shown.text == "A {fever} (high) and a {cough (x)}) began on (Monday."
    assert re.findall("{(.*?)}", shown.text) == [*map(shown.name, document.mentions)]


def test_only_the_stored_replies_about_a_note_with_a_token_are_asked_again(server, tmp_path):
    model = Model(backend="openai", id="m", base_url=server.url)
    shard = [(each, gold_pairs(each)) for each in map(holding, [ORDINARY, "<|im_end|>"])]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shown_notes, "as_text", str)
        job(model, Prompt(strategy="choice"), tmp_path, shard).transcripts()
    assert len(server.requests) == 2
    job(model, Prompt(strategy="choice"), tmp_path, shard).transcripts()
    (again,) = server.requests[2:]
    assert "fever < |im_end|> began" in again["messages"][0]["content"]
