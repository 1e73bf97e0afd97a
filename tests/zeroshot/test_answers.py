import random

import pytest

from tempre.zeroshot.yes_no_answers import Answer, parse_answers

QUESTIONS = [
    "Did no fever start before cough started and end before cough ended?",
    "Did no fever start after cough started and end after cough ended?",
    "Did cough start and end while no fever was happening?",
    "Did no fever start and end while cough was happening?",
    "Did no fever and cough start and end at the same time?",
]
LETTERS = {"y": Answer.YES, "n": Answer.NO, "?": Answer.UNCERTAIN, "-": Answer.UNPARSED}
ECHOES = [f"{question} Answer with Yes or No." for question in QUESTIONS]
NUMBERED = "1. Yes\n2. No\n3. No\n4. Yes\n5. No"
CAVEAT = "The note does not state the dates."


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Yes.", "y"),
        ("**No**", "n"),
        ("NO", "n"),
        ("A1: yes", "y"),
        ("Q1: Yes", "y"),
        ("Answer: 'No'", "n"),
        ("1. No, because the cough came later.", "n"),
        ("Yes, per the note.", "y"),
        ("Yes, there was no fever.", "y"),
        ("Yes the fever came first", "y"),
        ("No it did not", "n"),
        ("No - the note does not say so.", "n"),
        ("No.\n\nThe note does not specify the dates.", "n"),
        ("Based on the document, yes.", "y"),
        ("The cough came later, so the answer is No.", "n"),
        ("<answer>Yes</answer>", "y"),
        (f"{ECHOES[0]} No", "n"),
        (f"In that event, {ECHOES[0]}\nYes", "y"),
        ("Did the fever come first? Yes.", "y"),
        ("<think>Yes? Yes, I think. </think>\nNo", "n"),
        ("Yes, maybe.</think>No", "n"),
        ("[THINK]Yes, it seems so.[/THINK]No", "n"),
        ("<|channel|>analysis<|message|>Yes.<|end|><|channel|>final<|message|>No", "n"),
        ("The answer to the question is Yes.", "y"),
        ("I would say no.", "n"),
        ("It's unclear whether the answer is yes.", "?"),
        ("Unknown", "?"),
        ("I'm not sure.", "?"),
        ("It cannot be determined from the document.", "?"),
        ("No information is given about that.", "?"),
        ("The note doesn’t specify when it ended.", "?"),
        ("Yes and no.", "?"),
        ("", "-"),
        (ECHOES[0], "-"),
        ("Yes or No", "-"),
        ("Yes/No", "-"),
        ("Yes. No.", "-"),
        ("No fever was noted.", "-"),
        ("Nothing, not now, yesterday, eyes.", "-"),
        ("<think>Yes, the fever", "-"),
        ("<|channel|>analysis<|message|>Yes, the fever", "-"),
        ("The fever is described in a case report (No. 12).", "-"),
    ],
)
def test_one_question(reply, expected):
    assert parse_answers(reply, QUESTIONS[:1]) == [LETTERS[expected]]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Yes\nNo\nNo\nYes\nNo", "ynnyn"),
        ("Yes, No, No, Yes, No", "ynnyn"),
        ("yes no no yes no", "ynnyn"),
        ("1. Yes 2. No 3. No 4. Yes 5. No", "ynnyn"),
        ("A1: yes A2: no A3: no A4: yes A5: no", "ynnyn"),
        ("Sure! Here are the answers:\r\n\r\n- Yes\r\n- No\r\n- No\r\n- Yes\r\n- No", "ynnyn"),
        ("Q2: No\nQ1: Yes\nQ5: No\nQ4: Yes\nQ3: No", "ynnyn"),
        ("1. Yes, 1.5 days earlier.\n2. No, because…\n3) **No**\n(4) Yes\n5: No", "ynnyn"),
        ("\n".join(f"{q} {a}" for q, a in zip(ECHOES, "Yes No No Yes No".split())), "ynnyn"),  # noqa: B905, SIM905
        ("\n".join([*ECHOES, "Yes", "No", "No", "Yes", "No"]), "ynnyn"),
        (f"1. {ECHOES[3]}\nYes\n2. {ECHOES[0]}\nNo", "n--y-"),
        ("\n".join([*ECHOES, "Yes"]), "y----"),
        (f"1. {ECHOES[3]}\nYes", "---y-"),
        (f"{NUMBERED}\nFinal answer: Yes, No, No, Yes, No", "ynnyn"),
        (f"{NUMBERED}\nOverall, the answer is Yes.", "ynnyn"),
        (f"{NUMBERED}\nExplanation:\n1. {CAVEAT}", "ynnyn"),
        (NUMBERED.replace(". ", f". {CAVEAT}\nAnswer: "), "ynnyn"),
        (f"1. Yes\n2. {CAVEAT}\n3. No", "y?n--"),
        (f"Yes\nNo\nNo\nYes\nNo\nNote: {CAVEAT}", "ynnyn"),
        (f"{CAVEAT}\nYes\nNo\nNo\nYes\nNo", "ynnyn"),
        (f"Yes\n{CAVEAT}\nNo\nYes\nNo", "y?nyn"),
        ("Here are the answers.\nYes\nNo\nNo\nYes", "-----"),
        ("Yes, on day 2. No. No. Yes. No.", "ynnyn"),
        ("Yes/No/No/Yes/No", "ynnyn"),
        ("Yes, Unknown, No, N/A, No", "y?n?n"),
        ("1. Yes\n2. Not enough information\n3. No\n4. Banana\n5. No", "y?n-n"),
        ("Yes\nBanana\nNo\nYes\nNo", "y-nyn"),
        ("Yes\nBanana\nNo", "y----"),
        ("Yes\nNo", "yn---"),
        ("Yes", "y----"),
        ("1. Yes\n3. No", "y-n--"),
        ("1. Yes\n1. No\n2. No", "-n---"),
        ("Yes No Yes No Yes No", "-----"),
        ("<think>1. No\n2. No</think>1. Yes", "y----"),
        ("\n".join(ECHOES), "-----"),
        ("", "-----"),
    ],
)
def test_five_questions(reply, expected):
    assert parse_answers(reply, QUESTIONS) == [LETTERS[letter] for letter in expected]


def test_any_mix_of_labels_and_styles_is_read_back():
    rng = random.Random(0)
    styles = {
        Answer.YES: ["Yes", "yes.", "**Yes**", "YES, it did.", "Yes, because no rash came."],
        Answer.NO: ["No", "no.", "*No*", "No, it did not.", "No (see the note)"],
        Answer.UNCERTAIN: ["Unknown", "Unclear.", "Cannot be determined"],
    }
    labels = ["", "- ", "{n}. ", "{n}) ", "A{n}: ", "**Q{n}:** ", "{q} ", "{n}. {q}\nAnswer: "]
    endings = ["", "\nI hope this helps.", f"\n\nNote: {CAVEAT}"]
    for _ in range(500):
        answers, label = rng.choices(list(styles), k=5), rng.choice(labels)
        reply = rng.choice(["\n", "\n\n", "\r\n"]).join(
            label.format(n=n, q=ECHOES[n - 1]) + rng.choice(styles[answer])
            for n, answer in enumerate(answers, start=1)
        )
        reply += rng.choice(endings)
        assert parse_answers(reply, QUESTIONS) == answers, reply


def test_noise_gives_one_answer_a_question_and_never_a_failure():
    rng = random.Random(0)
    pieces = ["yes", "no", "1.", "A7:", "0)", "\n", " ", "?", "\0", "</think>", "*", *QUESTIONS]
    for _ in range(500):
        answers = parse_answers("".join(rng.choices(pieces, k=12)), QUESTIONS)
        assert len(answers) == 5
        assert Answer.FAILED not in answers
