"""The openai backend under faults, which come from a fake server on loopback."""

import json
import time
from dataclasses import replace

import numpy as np
import pytest
from fake_server import FakeServer, Response, completion
from tiny import TEXT, job, note

from tempre.backends import hosts
from tempre.backends.openai import client
from tempre.backends.openai.completions import Position
from tempre.backends.openai.scored_answers import choice_logprobs, written_choice_logprobs
from tempre.backends.openai.spending import ledger, spent
from tempre.config import Model, Prompt
from tempre.config.files import resolve
from tempre.errors import TemporaryError, TempreError
from tempre.pairs.gold import gold_pairs
from tempre.zeroshot.provenance import account
from tempre.zeroshot.reply_predictions import count_answers, predict

NOTE = note()
SHARD = [(NOTE, gold_pairs(NOTE))]
COT, WRITTEN = Prompt(strategy="cot", answers="score"), Prompt(strategy="cot")
REQUESTS = 30
PRICE = {"input": 100, "output": 400}
CHOICES = ("Yes", "No")


@pytest.fixture
def ask(server, tmp_path, monkeypatch):
    monkeypatch.setattr(client, "FIRST_DELAY", 0.001)

    def ask(prompt=COT, folder="journal", shard=SHARD, **settings):
        model = Model(backend="openai", id="fake", base_url=server.url, **settings)
        return job(model, prompt, tmp_path / folder, shard).transcripts()

    return ask


def error(status, headers=None, **fields):
    return Response({"error": {"message": f"It says: {TEXT}"} | fields}, status, headers or {})


def journaled(folder):
    lines = [line for path in folder.glob("*/*/*.jsonl") for line in path.read_text().splitlines()]
    return [json.loads(line)["key"] for line in lines]


def counts(transcripts):
    return count_answers(predict(transcripts), transcripts)


FAULTS = {
    "rate limit": lambda request: error(429, {"Retry-After": "0.01"}),
    "server error": lambda request: error(500),
    "full cache": lambda request: error(500, message="Context size has been exceeded."),
    "aborted": lambda request: completion(request, finish_reason="abort"),
    "timeout": lambda request: replace(completion(request), delay=2),
    "dropped connection": lambda request: Response(None),
    "no choices": lambda request: Response({"choices": []}),
    "missing logprobs": lambda request: completion(request, logprobs=None),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_passing_fault_loses_and_repeats_nothing(ask, server, tmp_path, fault):
    expected = predict(ask(folder="clean"))
    server.requests.clear()
    server.fault = lambda number, request: FAULTS[fault](request) if number in (9, 10, 20) else None
    assert predict(ask(timeout=1)).equals(expected)
    assert len(server.requests) == REQUESTS + 3
    assert sorted(journaled(tmp_path / "journal")) == sorted(journaled(tmp_path / "clean"))


def test_retry_after_holds_back_every_thread_and_uses_up_no_retries(ask, server):
    times = []

    def fault(number, request):
        times.append(time.monotonic())
        return error(429, {"Retry-After": "1"}) if number == 0 else None

    server.fault, server.latency = fault, 0.1
    ask(retries=0, concurrency=2)
    assert times[4] - times[0] >= 1


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (error(401), r"refused access \(HTTP 401\); set 'api_key_env'"),
        (error(429, code="insufficient_quota"), "the quota is used up"),
        (error(429, {"Retry-After": "86400"}), "rate limit that lasts for over an hour"),
        (error(404), "does not serve 'fake'"),
        (error(307, {"Location": "/elsewhere"}), "redirects the request"),
    ],
)
def test_a_lasting_fault_stops_at_once_and_a_rerun_goes_on(ask, server, response, message, caplog):
    server.fault = lambda number, request: response if number >= 8 else None
    with pytest.raises(TempreError, match=message) as raised:
        ask(concurrency=2)
    assert len(server.requests) <= 8 + 2
    assert "fever" not in str(raised.value) + caplog.text
    assert (raised.type is TemporaryError) == ("Retry-After" in response.headers)
    server.fault, server.requests = lambda number, request: None, []
    ask()
    assert len(server.requests) == REQUESTS - 8


@pytest.mark.parametrize("status", [400, 500])
def test_one_bad_request_holds_up_no_other_and_is_all_that_a_rerun_asks(ask, server, status):
    def fault(number, request):
        is_bad = (
            len(request["messages"]) == 11 and "and Monday" in request["messages"][0]["content"]
        )
        return error(status) if is_bad else None

    server.fault = fault
    with pytest.raises(TempreError, match="1 pairs lack a reply; run again") as raised:
        ask(retries=1)
    assert raised.type is (TemporaryError if status == 500 else TempreError)
    assert counts(ask(retries=0, max_failures=1))["failed"] == 1
    server.fault, server.requests = lambda number, request: None, []
    assert counts(ask())["failed"] == 0
    assert len(server.requests) == 1


def test_a_server_that_is_down_is_not_asked_for_every_pair(ask, server, demo):
    server.fault = lambda number, request: error(503)
    with pytest.raises(TemporaryError, match=r"in a row got no reply \(http_503\)"):
        ask(shard=[(each, gold_pairs(each)) for each in demo], retries=0, concurrency=2)
    assert len(server.requests) < 20


@pytest.mark.parametrize(("allowed", "kind"), [(0, TempreError), (1, TemporaryError)])
def test_a_job_is_worth_a_retry_only_if_it_could_then_succeed(ask, server, allowed, kind):
    server.fault = lambda number, request: {0: error(503), 1: error(400)}.get(number)
    with pytest.raises(TempreError, match="2 pairs lack a reply") as raised:
        ask(Prompt(strategy="batchqa"), retries=0, concurrency=1, max_failures=allowed)
    assert raised.type is kind


def test_settings_that_no_request_can_pass_are_named(ask, server):
    def fault(number, request):
        said = f"No temperature here: {request['messages'][0]['content']}"
        return error(400, message=said) if "temperature" in request else None

    server.fault = fault
    with pytest.raises(TempreError, match="No temperature here") as raised:
        ask(WRITTEN)
    assert "fever" not in str(raised.value)
    ask(WRITTEN, request_options={"temperature": None, "reasoning_effort": "low"})
    sent = {key: value for key, value in server.requests[-1].items() if key != "messages"}
    assert sent == {
        **{"model": "fake", "store": False},
        **{"max_completion_tokens": 64, "reasoning_effort": "low"},
    }


def test_a_server_without_logprobs_cannot_score(ask, server):
    server.fault = lambda number, request: completion(request, logprobs=None)
    with pytest.raises(TempreError, match="gives no log probabilities; use 'answers: generate'"):
        ask(concurrency=1)
    assert len(server.requests) == 2


@pytest.mark.parametrize("prompt", [COT, WRITTEN])
@pytest.mark.parametrize(
    ("choice", "kind"),
    [
        ({"message": {"content": None}, "logprobs": None}, "empty"),
        ({"message": {"content": None, "refusal": "No, I cannot."}}, "refused"),
        ({"message": {"content": "No"}, "finish_reason": "content_filter"}, "refused"),
        (None, "refused"),
    ],
)
def test_a_reply_without_an_answer_is_kept_as_what_it_is(ask, server, prompt, choice, kind):
    filtered = error(400, code="content_filter")
    server.fault = lambda number, request: completion(request, **choice) if choice else filtered
    found = counts(ask(prompt, stop_early=False))
    assert (found[kind], found["unparsed"], found["no"]) == (REQUESTS, 25, 0)
    assert counts(ask(prompt)) == found
    assert all(each["content"] for request in server.requests for each in request["messages"])
    assert len(server.requests) == REQUESTS


def test_a_cut_off_reply_is_still_read(ask, server):
    server.fault = lambda number, request: completion(request, finish_reason="length")
    found = counts(ask(WRITTEN))
    assert (found["cut_off"], found["yes"] + found["no"]) == (REQUESTS, 25)


def test_an_overflow_is_counted_and_not_tried_again(ask, server):
    overflow = error(400, code="context_length_exceeded")
    server.fault = lambda number, request: overflow if len(request["messages"]) > 5 else None
    found = counts(ask())
    assert (found["prompt_too_long"], found["failed"], len(server.requests)) == (5, 15, 20)


def test_concurrency_is_used_and_bounded_and_notes_stay_together(ask, server, demo):
    server.latency = 0.05
    ask(Prompt(strategy="batchqa"), shard=[(d, gold_pairs(d)) for d in demo[:3]], concurrency=4)
    assert server.most_busy == 4
    asked = [request["messages"][0]["content"] for request in server.requests]
    places = [n for n, text in enumerate(asked) if text.startswith(demo[1].text)]
    assert max(places) - min(places) < len(places) + 2 * 4


def test_pairs_that_ask_the_same_pay_once(ask, server, tmp_path):
    server.latency = 0.02
    twin = replace(NOTE, id="twin")
    transcripts = ask(
        COT.model_copy(update={"order": "fixed"}),
        shard=[*SHARD, (twin, SHARD[0][1])],
        concurrency=10,
    )
    assert len(server.requests) == account(transcripts, Model(id="m"), tmp_path)["replies"] == 30


def test_the_cap_is_never_passed_and_holds_across_runs(ask, server, tmp_path):
    file, server.latency = ledger(tmp_path / "journal", "m"), 0.01
    for _ in range(2):
        with pytest.raises(TempreError, match="stopped at 'max_cost'"):
            ask(price=PRICE, max_cost=0.4)
        assert 0.2 < spent(file) <= 0.4
    transcripts = ask(price=PRICE, max_cost=1)
    assert len(server.requests) == REQUESTS
    billed = sum(completion(each).body["usage"]["prompt_tokens"] for each in server.requests)
    used = account(transcripts, Model(backend="openai", id="m", price=PRICE), tmp_path / "journal")
    assert spent(file) == pytest.approx(used["cost"]) == (100 * billed + 400 * REQUESTS) / 1e6
    assert used["served_as"] == "fake-1"
    assert "openai 3." in used["packages"]


def test_neither_a_proxy_nor_openais_key_comes_from_the_environment(ask, server, monkeypatch):
    with FakeServer() as other:
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY", "OPENAI_BASE_URL"):
            monkeypatch.setenv(name, other.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("OPENAI_API_KEY", "secret")
        ask()
        other.shutdown()
    assert (other.requests, server.keys) == ([], {"Bearer none"})


def position(token, **top):
    candidates = [{"token": word.replace("_", " "), "logprob": p} for word, p in top.items()]
    return Position(token=token, top_logprobs=candidates or [{"token": token, "logprob": -0.1}])


def test_spellings_are_summed_and_an_unlisted_choice_is_bounded():
    found = choice_logprobs(position("Yes", Yes=-1.0, _yes=-1.0, Yesterday=-2.0, The=-3.0), CHOICES)
    assert found == pytest.approx([-0.30685, -3.0], abs=1e-4)
    assert choice_logprobs(position("The"), CHOICES) == []


@pytest.mark.parametrize(
    ("listed", "choices", "expected"),
    [
        ({"Yes": 0.99}, CHOICES, [0.99, 0.01]),
        ({"No": 0.7, "no": 0.25}, CHOICES, [0.05, 0.95]),
        ({"Yes": 0.9, "The": 0.08}, CHOICES, [0.9, 0.02]),
        ({"Yes": 1.0}, CHOICES, [1, 0]),
        ({"B": 0.8}, "ABCDE", [0.05, 0.8, 0.05, 0.05, 0.05]),
    ],
)
def test_the_unlisted_choices_have_at_most_what_the_listed_tokens_leave(listed, choices, expected):
    found = choice_logprobs(
        position("", **{token: np.log(p) for token, p in listed.items()}), choices
    )
    assert np.isfinite(found).all()
    assert np.exp(found) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("tokens", "is_scored"),
    [("1|.| Yes|\n|A|2|:| No", True), ("Yes", False), ("Yes|\n|Unknown|,| no| data", False)],
)
def test_written_answers_are_scored_only_where_they_are_plain(tokens, is_scored):
    found = written_choice_logprobs([position(token) for token in tokens.split("|")], CHOICES, 2)
    assert (found and [yes > no for yes, no in found]) == ([True, False] if is_scored else None)


@pytest.mark.parametrize(
    ("url", "dataset", "refused"),
    [
        (None, {}, "api.openai.com"),
        (None, {"allow_hosts": "API.OpenAI.com"}, None),
        (None, {"allow_hosts": ["openai.com"]}, "api.openai.com"),
        (None, {"restricted": False}, None),
        (None, {"path": "builtin:demo"}, None),
        ("http://LocalHost:8000/v1", {}, None),
        ("http://[::1]:8000/v1", {}, None),
        ("http://localhost.example/v1", {}, "localhost.example"),
        ("https://llm.example/v1", {"allow_hosts": ["api.openai.com"]}, "llm.example"),
        ("https://llm.example:8443/v1", {"allow_hosts": ["llm.example"]}, None),
    ],
)
@pytest.mark.parametrize("from_environment", [False, True])
def test_the_guard(url, dataset, refused, from_environment, monkeypatch):
    """Nothing is sent: the guard only reads the settings."""
    monkeypatch.setenv("OPENAI_BASE_URL", url if url and from_environment else "")
    model = {"backend": "openai", "id": "m", "base_url": None if from_environment else url}
    datasets = {"ours": {"format": "jsonl", "path": "notes.jsonl"} | dataset}
    settings = resolve({"datasets": datasets, "models": {"m": model}})
    if refused:
        with pytest.raises(TempreError, match=f"restricted dataset 'ours' to {refused};"):
            hosts.guard(settings)
    else:
        assert hosts.guard(settings) is None


@pytest.mark.parametrize(
    "url", ["localhost:8000/v1", "http://secret@llm.example", "http://llm.example/?key=secret"]
)
def test_an_odd_url_is_refused_without_being_quoted(url):
    with pytest.raises(TempreError, match="the base_url of 'm'") as raised:
        hosts.endpoint(Model(backend="openai", id="m", base_url=url))
    assert "secret" not in str(raised.value)
