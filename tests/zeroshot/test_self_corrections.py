"""An answer that a model takes back never counts. A clear new one does, or else none."""

import pytest
from tiny import note

from tempre.config import Prompt
from tempre.pairs.gold import gold_pairs
from tempre.zeroshot.choice_answers import LETTERS, parse_choice
from tempre.zeroshot.line_answers import Listing, read_lines
from tempre.zeroshot.strategies import make_strategy
from tempre.zeroshot.yes_no_answers import parse_answers

QUESTIONS = [f"Did the {name} come first?" for name in ("cough", "rash", "scan", "fall", "wait")]
STATEMENTS = [f"The {name} came first." for name in ("cough", "rash", "scan", "fall", "wait")]
SHORT = {"yes": "y", "no": "n", "uncertain": "?", "unparsed": "-"}

ONE_ANSWER = {
    "y": [
        "No, wait. Actually yes.",
        "No wait yes",
        "**No.**\n\nWait, the fever came first, so the answer is Yes.",
        "The answer is no. Wait, yes.",
        "No. On second thought yes",
        "No... I mean yes",
        "No. Correction: Yes",
        "No (sorry, yes)",
        "No. Actually, it should be yes.",
        "No. Wait, no, yes.",
        "Yes. Wait, no. Hold on, yes.",
        "Yes. Wait, let me check. The fever came first. Yes.",
        "Wait, yes.",
        "No. After another look at the note, I change my answer to yes.",
        "Yes. Plan: wait, then repeat CT.",
        "Yes. There is no doubt",
        "Yes. Actually, no fever was noted before it.",
        "Yes. Wait times were long.",
        "Yes, the surgical correction: it came first.",
        "Yes, the patient said no.",
        "Yes. Sorry for the confusion.",
    ],
    "n": [
        "Yes. Actually no.",
        "No. Wait, no. It did not.",
        "No. She was told: hold on the aspirin.",
        "Yes, wait, no, it came later.",
        "Yes — or rather no.",
        "Yes. I was wrong. The answer is No.",
        "No. Actually, no.",
        "No, because they had to wait.",
        "No, actually it came later.",
        "No, actually it did not.",
        "No, that's incorrect.",
        "No. Actually, the note does not specify the dates.",
        "No, wait-and-see came later.",
    ],
    "?": ["No. Actually, I think it is unclear.", "Yes. Wait, not sure."],
    "-": [
        "No, wait.",
        "Yes. Wait, let me",
        "No. Wait, it did start earlier.",
        "No. Wait, no, it did.",
        "No. Wait, yes?",
        "Yes. Actually, that's wrong.",
        "Yes. Actually, it did not.",
        "No. Hmm, I think yes.",
        "Yes. Wait, if it came later, no. But the dates are odd.",
        "Yes. Wait, no, it came first, so yes.",
    ],
}


@pytest.mark.parametrize("expected", ONE_ANSWER)
def test_a_correction_alone_and_as_any_of_five_answers(expected):
    for reply in ONE_ANSWER[expected]:
        assert read(reply, QUESTIONS[:1]) == expected, reply
        for place in range(4 if "\n" in reply else 5):
            answers = [reply if own == place else "Unknown" for own in range(5)]
            numbered = "\n".join(f"{n}. {each}" for n, each in enumerate(answers, start=1))
            assert read(numbered) == "?" * place + expected + "?" * (4 - place), numbered


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Yes. Upon reflection, the answer remains yes.", "y"),
        ("Yes. Wait, let me check. The fever came first. Yes, that is right.", "y"),
        ("No. Wait, let me double-check: the rash came first. That's correct.", "n"),
        ("No. Wait, let me check. Yes, that is right.", "-"),
        ("No. Wait, it came first, that is right.", "-"),
    ],
)
def test_an_answer_that_is_checked_and_confirmed_stands(reply, expected):
    assert read(reply, QUESTIONS[:1]) == expected


def read(reply, questions=QUESTIONS):
    return "".join(SHORT[answer] for answer in parse_answers(reply, questions))


NUMBERED = "1. Yes\n2. No\n3. No\n4. Yes\n5. No"


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("No, wait. Actually yes.\nNo\nNo\nYes\nNo", "ynnyn"),
        ("No\nWait, actually yes.\nNo\nNo\nYes\nNo", "ynnyn"),
        ("No\nActually, yes\nNo\nYes\nNo", "nynyn"),
        ("No, wait.\nNo\nNo\nYes\nNo", "-nnyn"),
        ("No, wait, yes.\nNo\nNo\nYes", "-----"),
        ("Yes, no, wait, yes, no, yes, no", "-----"),
        ("Yes\nNo\nNo\nYes\nNo\nCorrection: 2. Yes", "yynyn"),
        ("Yes\nNo\nNo\nYes\nNo\nWait, let me redo.\nNo\nYes\nNo\nNo\nNo", "nynnn"),
        (f"{NUMBERED}\nCorrection: 2. Yes", "yynyn"),
        (f"{NUMBERED}\nWait, the answer to question 2 is yes.", "yynyn"),
        (f"{NUMBERED}. Actually, 1 should be No.", "nnnyn"),
        (f"{NUMBERED}\nWait, {QUESTIONS[2]} Yes.", "ynyyn"),
        (f"{NUMBERED}\nCorrection: 2. Yes\nCorrection: 3. Yes", "yyyyn"),
        (f"{NUMBERED}\nLet me correct that:\n{NUMBERED.replace('Yes', 'No')}", "nnnnn"),
        (f"{NUMBERED}\nWait, the second one is yes.", "yynyn"),
        (f"{NUMBERED}. Wait, for question 3 the answer is yes.", "ynyyn"),
        (f"{NUMBERED}. Actually, for question 1, no.", "nnnyn"),
        (f"{NUMBERED}\nSorry, I need to change question 1 to No.", "nnnyn"),
        (f"{NUMBERED}\nWait, let me double-check. The rash came later. All good.", "ynnyn"),
        (f"{NUMBERED}\nWait, let me check. 2. Yes, that is right.", "yynyn"),
        (f"{NUMBERED}\nActually yes.", "-----"),
        (f"{NUMBERED}\nActually, the note gives few dates.", "ynnyn"),
        ("1. Yes\n2. No\nCorrection: 1. No\n3. No", "--n--"),
    ],
)
def test_a_correction_of_a_list(reply, expected):
    assert read(reply) == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("A, wait. Actually B.", "B"),
        ("A. Actually, it's B", "B"),
        ("The answer is A. Wait, no, B.", "B"),
        ("A. No, B is correct.", "B"),
        (f"A\nCorrection: {STATEMENTS[1]}", "B"),
        ("A\nWait, the rash came first, so the answer is B.", "B"),
        ("B. Actually, a rash came first.", "B"),
        ("B. Actually, A is only true of the cough.", "B"),
        ("B. Actually, A is wrong.", "B"),
        ("B, because they had to wait.", "B"),
        ("E. " + STATEMENTS[4], "E"),
        ("The answer is A. Actually, B is better.", "B"),
        ("A. Wait, let me check. Yes, A.", "A"),
        ("A. Wait, let me check. The dates agree. That is right.", "A"),
        ("A. Wait, let me check. B, that is right.", ""),
        ("A. Hmm, I'll go with B instead.", ""),
        ("A, wait.", ""),
        ("A. Wait, B is tempting, but", ""),
        ("A. Wait, B or C.", ""),
        ("A. Actually, A is wrong.", ""),
        ("A. Hmm, I think B.", ""),
    ],
)
def test_a_corrected_choice(reply, expected):
    chosen = ["yes" if letter == expected else "no" for letter in LETTERS]
    assert parse_choice(reply, STATEMENTS) == (chosen if expected else ["unparsed"] * 5)


@pytest.mark.parametrize(
    ("kind", "reply", "expected"),
    [
        ("graph", "e1 e2 before (wait, actually after)", "after"),
        ("graph", "e1 before e2 - no, after", "after"),
        ("graph", "e1 e2 before\nActually, after.", "after"),
        ("graph", "e1 e2 before\ne1 t3 before\nCorrection: e2 e1 before", "after"),
        ("graph", "e1 e2 before\nCorrection:\ne1 e2 after", "after"),
        ("graph", "e1 e2 before\ne1 t3 before, wait, after", "before"),
        ("graph", "e1 e2 before (actually during the night)", "before"),
        ("graph", "e1 e2 before because they had to wait", "before"),
        ("graph", "e1 (wait) e2 (correction) before", "before"),
        ("graph", "e1 e2 before (wait, that cannot be)", None),
        ("graph", "e1 e2 before\ne1 t3 after\nWait, e2 came first, and then e1.", None),
        ("graph", "e1 e2 before\ne1 t3 after\nWait, the first one should be after.", None),
        ("axis", "e1: 1, 2\nCorrection: e1: -3, 4", (-3, 4)),
        ("axis", "e1: 1, 2 (actually 2 days)", (1, 2)),
        ("axis", "e1: 1, 2 (sorry, 3, 4)", None),
        ("axis", "e1: 1, 2\nWait, it began later.", None),
    ],
)
def test_a_corrected_line(kind, reply, expected):
    words = {"e1": "wait", "e2": "correction", "t3": "May"}
    lines = read_lines(reply, Listing(kind, "intervals", {}, words, []))
    assert lines.get("e1 e2" if kind == "graph" else "e1") == expected
    assert lines.get("e2 e1") == {"before": "after", "after": "before"}.get(expected)


def test_the_next_question_of_cot_follows_the_corrected_answer():
    strategy, document = make_strategy(Prompt(strategy="cot")), note()
    pair = gold_pairs(document)[0]
    replies = "No, wait. Actually yes.", "Yes. Actually no.", "Yes. Wait."
    messages = [strategy.next_turn(document, pair, [reply]).message for reply in replies]
    assert [each.startswith("In that event") for each in messages] == [True, False, False]
