"""A model that writes the leads by itself saves requests, and gets the same scores."""

import random
import re

import pytest

from tempre.backends.interface import Score
from tempre.backends.openai.completions import LIMIT, Completion
from tempre.backends.openai.requests import REPLIES_ON_TRIAL, Requests
from tempre.config import Model

DECODING = Score(("1.", "\n2.", "\n3.", "\n4.", "\n5."), ("Yes", "No"))
OWN = Model(backend="vllm", id="m")
API = Model(backend="openai", id="m", prefill=True)


def next_position(text, keeps_the_form):
    """Return a model's next token after this text, with the likeliest ones."""
    rng = random.Random(text)
    tokens = [" Yes", " No", " yes", "No"]
    rng.shuffle(tokens)
    if rng.random() >= keeps_the_form:
        tokens.insert(0, rng.choice([".", " Did", "\n\n"]))
    elif not re.search(r"\d\.$", text):
        number = str(text.count("\n") + 1)
        tokens.insert(0, number if text.endswith("\n") else "." if text[-1].isdigit() else "\n")
    logprobs = sorted((-1.5 - rng.random() for _ in tokens), reverse=True)
    top = [{"token": t, "logprob": p} for t, p in zip(tokens, logprobs, strict=True)]
    return top[0] | {"top_logprobs": top}


def score(requests, question, keeps_the_form):
    """Return the reply, and the length limit of each request."""
    body, completions, limits = requests.first((question,), DECODING), [], []
    while body:
        text, positions = "".join(each["content"] for each in body["messages"]), []
        for _ in range(body[LIMIT]):
            positions.append(next_position(text, keeps_the_form))
            text += positions[-1]["token"]
        choice = {"message": {"content": "some words"}, "logprobs": {"content": positions}}
        completions.append(Completion.model_validate({"choices": [choice]}))
        limits.append(body[LIMIT])
        body = requests.next((question,), DECODING, completions)
    return requests.reply(completions, DECODING), limits


@pytest.mark.parametrize(("keeps_the_form", "fewest"), [(0, 5), (0.8, 3), (1, 1)])
def test_the_scores_are_those_of_one_request_for_each_answer(keeps_the_form, fewest):
    """Even in the right form, the token that the model writes may not spell the likelier answer."""
    counts = set()
    for number in range(60):
        found, limits = score(Requests(OWN, "m"), f"Pair {number}? ", keeps_the_form)
        expected, one_by_one = score(Requests(API, "m"), f"Pair {number}? ", keeps_the_form)
        assert one_by_one == [1] * 5
        assert (found.text, found.logprobs) == (expected.text, expected.logprobs)
        counts.add(len(limits))
    assert min(counts) == fewest


@pytest.mark.parametrize(("keeps_the_form", "written_on"), [(0, REPLIES_ON_TRIAL), (1, 50)])
def test_a_model_that_leaves_the_form_is_no_longer_left_to_write_on(keeps_the_form, written_on):
    requests = Requests(OWN, "m")
    limits = [score(requests, f"Pair {number}? ", keeps_the_form)[1] for number in range(50)]
    assert sum(each[0] > 1 for each in limits) == written_on
