"""The prompts beyond the paper's: marks, instructions, examples, one choice, users' templates."""

import re
from dataclasses import replace

import pandas as pd
import pytest
from standins import marked
from tiny import ask, assert_same, tiny_backend

from tempre.backends.interface import Reply
from tempre.config import Dataset, Prompt
from tempre.config.files import resolve
from tempre.core.documents import Document, Mention
from tempre.core.relations import Label, Relation
from tempre.errors import TempreError
from tempre.evaluation.consistency import symmetry
from tempre.pairs.gold import gold_pairs
from tempre.util import bundle
from tempre.zeroshot.choice_answers import parse_choice
from tempre.zeroshot.prompt_inputs import (
    gather,
    read_prompt_inputs,
    read_template,
    write_prompt_inputs,
)
from tempre.zeroshot.replies import Exchange, Transcript
from tempre.zeroshot.reply_predictions import predict
from tempre.zeroshot.shown_notes import ShownNote
from tempre.zeroshot.strategies import PromptInputs, make_strategy

NOTE = marked("n", "In {May} a [fever] came, then <e2> a [fever].", [(0, 1), (0, 2)])
PAIRS = gold_pairs(NOTE)
DEMO = Dataset(format="jsonl", path="builtin:demo", split="test")
CHOICE = Prompt(strategy="choice", order="fixed")


def first(prompt, pair=PAIRS[0], prompt_inputs=None):
    return make_strategy(prompt, prompt_inputs).next_turn(NOTE, pair, [])


@pytest.mark.parametrize("strategy", ["batchqa", "cot", "choice"])
def test_marks_tell_equal_words_apart_and_the_note_stays_shared(strategy):
    plain, tagged = (
        Prompt(strategy=strategy, mentions=m, order="fixed") for m in ("plain", "marked")
    )
    assert len({first(plain, pair).message for pair in PAIRS}) == 1
    one, other = (first(tagged, pair).message for pair in PAIRS)
    note = "In <t1>May</t1> a <e2>fever</e2> came, then < e2> a <e3>fever</e3>.\n\n"
    assert "<e3>" not in one.removeprefix(note) and "<e2>" not in other.removeprefix(note)


def test_nested_mentions_get_nested_marks():
    note = Document("n", "a b", (Mention(0, 1, "x", "time"), Mention(0, 3, "y", "event")), ())
    assert ShownNote(note, "marked").text == "<e2><t1>a</t1> b</e2>"


def test_instructions_stand_once_before_the_note():
    strategy = make_strategy(Prompt(strategy="cot", instructions=["Transitivity", "uniqueness"]))
    opening, second = (strategy.next_turn(NOTE, PAIRS[0], ["No"][:n]).message for n in (0, 1))
    assert re.match(
        r"Two events have .*\nThe relations are transitive.*\n\nDocument D:\nIn May", opening
    )
    assert opening.startswith(strategy.shared(NOTE)) and second.startswith("Did ")


def test_examples_come_from_training_notes_and_show_their_gold_answers(demo, tmp_path):
    prompt = Prompt(strategy="batchqa", examples=6, order="fixed")
    prompt_inputs = gather(prompt, DEMO, bundle.DEMO_CORPUS)
    notes = {note.id: note for note in demo}
    for example in prompt_inputs.examples:
        assert example.id.startswith("train") and example.text in notes[example.id].text
        ((*ends, gold),) = gold_pairs(example)
        known = {(p.source.id, p.target.id): p for p in gold_pairs(notes[example.id])}
        whole = known[ends[0].id, ends[1].id]
        assert whole.relations == gold
        assert [*map(example.surface, ends)] == [*map(notes[example.id].surface, whole[:2])]
    assert len({example.links[0].relation for example in prompt_inputs.examples}) >= 3
    assert gather(prompt.model_copy(update={"seed": 1}), DEMO, bundle.DEMO_CORPUS) != prompt_inputs
    write_prompt_inputs(prompt_inputs, tmp_path / "m.json")
    assert read_prompt_inputs([tmp_path / "m.json"]) == prompt_inputs

    shot = PromptInputs(examples=[marked("x", "In {June} a [rash].", [(0, 1)])])
    answers = re.findall(r"\? (Yes|No)\n", first(prompt, prompt_inputs=shot).message)
    assert answers == ["No", "No", "Yes", "No", "No"]
    assert "same time.\nC\n\nDocument D:" in first(CHOICE, prompt_inputs=shot).message


def test_an_example_of_a_choice_shows_one_letter_even_for_an_overlap():
    example = marked("x", "In {June} a [rash].", [(0, 1)])
    example = replace(example, links=(example.links[0]._replace(relation=Label.OVERLAP),))
    strategy = make_strategy(
        Prompt(strategy="choice", order="fixed"), PromptInputs(None, [example])
    )
    letter = "ABCDE"[list(Relation).index(Relation.SIMULTANEOUS)]
    assert re.findall(r"^[A-E](?: or .*)?$", strategy.shared(NOTE), re.MULTILINE) == [letter]


def test_examples_need_a_split_and_enough_pairs():
    config = {"models": {"m": {"id": "a/b"}}, "prompts": {"p": {"strategy": "cot", "examples": 2}}}
    with pytest.raises(TempreError, match="for the examples of 'p', name the 'split'"):
        resolve(config | {"datasets": {"d": {"format": "e3c"}}})
    with pytest.raises(TempreError, match="lower 'examples'"):
        gather(Prompt(strategy="cot", examples=100), DEMO, bundle.DEMO_CORPUS)


def test_a_users_template_and_questions(tmp_path):
    (tmp_path / "my.jinja").write_bytes(
        b"\xef\xbb\xbf{{ document }}\r\nQ: {{ questions[0] }}\r\n{{ questions[1:] | join }}"
    )
    keys = {"template": "my.jinja", "questions": {"Before": "{{ first }} vor {{ second }}?"}}
    prompt = Prompt(strategy="batchqa", order="fixed", **keys)
    message = first(prompt, prompt_inputs=PromptInputs(read_template(prompt, tmp_path))).message
    assert message.startswith(f"{NOTE.text}\nQ: May vor fever?\nDid May")


@pytest.mark.parametrize(
    ("template", "questions", "message"),
    [
        ("{{ document }}\n{% if %}", {}, "my.jinja, line 2"),
        ("{{ note }}", {}, "'note' is undefined"),
        ("{{ question }}", {}, "lacks {{ document }}"),
        ("{{ document }}", {}, "leaves out the question 'same_event'"),
        ("{{ document.__class__.__name__ }}", {}, "unsafe"),
        (" ", {}, "is empty"),
        ("{{ document }}{{ question }}", {"after": "{first} after {second}?"}, "needs {{ first }}"),
        ("{{ document }}{{ question }}", {"after": "{{ frist }}"}, "question 'after': 'frist' is"),
    ],
)
def test_a_faulty_template_is_told(tmp_path, template, questions, message):
    (tmp_path / "my.jinja").write_text(template)
    with pytest.raises(TempreError, match=re.escape(message)):
        read_template(Prompt(strategy="cot", template="my.jinja", questions=questions), tmp_path)


STATEMENTS = [*first(CHOICE).questions.values()][1:]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        *(
            (reply, 1)
            for reply in ("B", "b.", "**B**", "(B)", "B) because", "Answer: B", "Option B")
        ),
        ("The correct answer is:\n\nB", 1),
        ("<think>A? No.</think> C is correct", 2),
        (f"A. {STATEMENTS[0]}", 0),
        (STATEMENTS[3], 3),
        ("A. wrong\nB. wrong\nSo the answer is D.", 3),
        *((reply, 1) for reply in (r"The final answer is $\boxed{B}$", "[B]", "Letter: B")),
        ("A is incorrect. The fever came later, so B.", 1),
        ("B\n\nA is wrong, since the fever came later.", 1),
        ("A and C are false.\nB is true.", 1),
        (f"B. {STATEMENTS[1]} The others are false.", 1),
        ("The answer is B, not A.", 1),
        ("Statement A is false.", "unparsed"),
        ("A isn't true", "unparsed"),
        (f"It is not true that {STATEMENTS[0]}", "unparsed"),
        (f"Let's check each:\nA. {STATEMENTS[0]} This is false since", "unparsed"),
        (f"{STATEMENTS[0]} - Incorrect", "unparsed"),
        ("It came later, so a", "unparsed"),
        ("A fever came in May.", "unparsed"),
        ("E. coli was found, e.g. in May.", "unparsed"),
        ("The answer is a matter of taste.", "unparsed"),
        ("A or B", "unparsed"),
        ("The answer is C and D.", "unparsed"),
        ("\n".join(f"{a}. {b}" for a, b in zip("ABCDE", STATEMENTS, strict=True)), "unparsed"),
        ("<think>B", "unparsed"),
        ("", "unparsed"),
        ("It cannot be determined.", "uncertain"),
    ],
)
def test_reading_a_choice(reply, expected):
    chosen = ["yes" if place == expected else "no" for place in range(5)]
    assert parse_choice(reply, STATEMENTS) == (
        [expected] * 5 if isinstance(expected, str) else chosen
    )


def test_a_letter_means_the_statement_that_stood_there(tokenizer):
    prompt = Prompt(strategy="choice", answers="score")
    turn, (scored,) = first(prompt), ask(tiny_backend(tokenizer), prompt, NOTE, PAIRS[:1])
    replies = [scored, Reply(scored.text), Reply("B", "refused"), Reply("", logprobs=[[]])]
    table = predict(
        [
            Transcript("n", [(f"{n}", "t")], [Exchange(turn.questions, r)])
            for n, r in enumerate(replies)
        ]
    )
    (relation,) = table["relations"][0]
    assert f"\n{scored.text}. {turn.questions[relation]}\n" in turn.message
    assert list(table["relations"]) == [[relation], [relation], [], []]
    chances = table.filter(regex="^p_").iloc[0]
    assert (chances.sum(), chances.idxmax()) == (pytest.approx(1), f"p_{relation}")
    assert_same(ask(tiny_backend(tokenizer), prompt, NOTE)[:1], [scored])


def test_symmetry_counts_the_pairs_with_inverse_answers():
    said = [
        (["before"], ["after"]),
        (["includes", "simultaneous"], ["simultaneous", "is_included"]),
        (["before"], ["before"]),
        (["before"], []),
        ([], []),
    ]
    rows = [
        (f"{n}", *ends, r)
        for n, both in enumerate(said)
        for ends, r in zip(("ab", "ba"), both, strict=True)
    ]
    table = pd.DataFrame(rows, columns=["document", "source", "target", "relations"])
    assert symmetry(table, table[::2]) == {"symmetry": 0.5, "symmetry_pairs": 4}
    assert symmetry(table, table[-1:])["symmetry"] is None
