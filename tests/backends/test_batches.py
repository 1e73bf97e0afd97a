"""The batch API: the replies of direct requests at half the price, whenever a job is killed."""

import json
from dataclasses import replace

import pytest
from batch_server import BatchServer, problem
from fake_server import Response, completion
from tiny import TEXT, job, note

from tempre.backends.openai import batch_api, batch_records, batches, client, spending
from tempre.backends.openai.spending import ledger, spent
from tempre.config import Model, Prompt
from tempre.errors import TemporaryError, TempreError
from tempre.pairs.gold import gold_pairs
from tempre.zeroshot import batch_runner, prompting_job
from tempre.zeroshot.provenance import account
from tempre.zeroshot.reply_predictions import count_answers, predict

NOTE = note()
CHOICE, COT = Prompt(strategy="choice"), Prompt(strategy="cot", answers="score")
PAIRS = 5
PRICE = {"input": 100, "output": 400}


class Killed(BaseException):
    """Nothing catches it, so the job does no more than after `kill -9`."""


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(batch_api, "FIRST_LOOK", 0.001)
    monkeypatch.setattr(client, "FIRST_DELAY", 0.001)
    monkeypatch.setattr(client, "LONGEST_DELAY", 0.002)
    with BatchServer() as running:
        yield running
        running.shutdown()


@pytest.fixture
def model(server):
    return Model(backend="openai", id="fake", base_url=server.url, batch=True, price=PRICE)


@pytest.fixture
def ask(model, tmp_path):
    def ask(prompt=CHOICE, folder=tmp_path, document=NOTE, name="m", **settings):
        own = job(
            model.model_copy(update=settings), prompt, folder, [(document, gold_pairs(document))]
        )
        return replace(own, name=name).transcripts()

    return ask


def assert_nothing_is_left(server, folder):
    assert not server.files
    assert not batch_records.open_records(folder)


def kill_while_waiting(ask, monkeypatch, *arguments, **settings):
    def die(*_):
        raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(batch_api.BatchApi, "wait_for", die)
        ask(*arguments, **settings)


@pytest.mark.parametrize(
    ("prompt", "rounds"),
    [
        (COT, 6),
        (Prompt(strategy="batchqa"), 1),
        (Prompt(strategy="cot", temperature=1, samples=2), 6),
    ],
)
def test_the_replies_of_direct_requests_at_half_the_price(
    ask, server, model, tmp_path, prompt, rounds
):
    batched = ask(prompt)
    assert (len(server.batches), server.requests) == (rounds, [])
    direct = ask(prompt, tmp_path / "direct", batch=False)
    assert predict(batched).equals(predict(direct))
    assert sorted(map(json.dumps, server.batched)) == sorted(map(json.dumps, server.requests))

    used = account(batched, model, tmp_path)
    assert used["batched"] == used["replies"] == len(server.batched)
    assert used["cost"] == pytest.approx(account(direct, model, tmp_path)["cost"] / 2, abs=1e-6)
    assert spent(ledger(tmp_path, "m")) == pytest.approx(used["cost"], abs=1e-6)
    assert_nothing_is_left(server, tmp_path)


def test_stored_replies_serve_both_ways(ask, server):
    ask(COT, batch=False)
    ask(CHOICE)
    calls = len(server.calls), len(server.requests)
    ask(COT)
    ask(CHOICE, batch=False)
    assert (len(server.calls), len(server.requests)) == calls


@pytest.mark.slow
def test_a_job_that_is_killed_at_any_step_pays_once(ask, server, tmp_path, monkeypatch):
    """It dies just before and just after each call and each write, one after the other."""
    steps = [(batch_api.BatchApi, name) for name in ("upload", "create", "wait_for", "delete")]
    steps += [
        (batch_records.Record, "save"),
        (spending.Spending, "charge_batch"),
        (prompting_job, "store"),
    ]
    expected = predict(ask())
    cost, left = spent(ledger(tmp_path, "m")), 0

    def dying(function):
        def step(*arguments):
            nonlocal left
            if (left := left - 1) == 0:
                raise Killed
            result = function(*arguments)
            if (left := left - 1) == 0:
                raise Killed
            return result

        return step

    for owner, name in steps:
        monkeypatch.setattr(owner, name, dying(getattr(owner, name)))
    for point in range(1, 25):
        folder, left = tmp_path / str(point), point
        server.batched.clear()
        server.batches.clear()
        with pytest.raises(Killed):
            ask(folder=folder)
        assert predict(ask(folder=folder)).equals(expected), point
        assert (len(server.batches), len(server.batched)) == (1, PAIRS), point
        assert spent(ledger(folder, "m")) == pytest.approx(cost), point
        assert_nothing_is_left(server, folder)
    left = 25
    ask(folder=tmp_path / "no step is left out")


@pytest.mark.parametrize("call", ["POST files", "POST batches"])
@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize("response", [Response(None), problem(500)], ids=["dropped", "500"])
def test_a_call_without_an_answer_is_not_submitted_twice(
    ask, server, tmp_path, call, when, response
):
    for _ in range(3):  # Other batches, so that the lost one is looked for on several pages.
        server.batches[f"other_{_}"] = {"id": f"other_{_}", "input_file_id": "other"}
    faults = [response]
    setattr(server, when, lambda made: faults.pop() if faults and made == call else None)
    ask()
    assert (faults, len(server.batches) - 3, len(server.batched)) == ([], 1, PAIRS)
    assert_nothing_is_left(server, tmp_path)


@pytest.mark.parametrize(
    "change",
    [{"prompt": COT}, {"batch": False}, {"name": "renamed"}, {"request_options": {"seed": 1}}],
    ids=str,
)
def test_a_batch_is_collected_after_the_config_has_changed(
    ask, server, tmp_path, monkeypatch, change
):
    kill_while_waiting(ask, monkeypatch)
    assert TEXT[:30] not in "".join(path.read_text() for path in tmp_path.glob("batches/*"))
    ask(**change)
    assert_nothing_is_left(server, tmp_path)
    asked = len(server.batched) + len(server.requests)
    assert all(each.exchanges[0].reply.is_batched for each in ask())
    assert len(server.batched) + len(server.requests) == asked


def test_an_open_batch_counts_toward_the_cap(ask, server, tmp_path, monkeypatch):
    kill_while_waiting(ask, monkeypatch)
    reserved = spent(ledger(tmp_path, "m"))
    ask()
    assert 0 < spent(ledger(tmp_path, "m")) < reserved / 2


@pytest.mark.parametrize("share", [0, 0.5, 0.9])
def test_the_cap_holds_and_a_higher_one_asks_only_the_rest(ask, server, tmp_path, share):
    ask(COT, tmp_path / "whole")
    whole, requests = spent(ledger(tmp_path / "whole", "m")), len(server.batched)
    server.batched.clear()
    with pytest.raises(TempreError, match="stopped at 'max_cost'"):
        ask(COT, max_cost=share * whole)
    assert share * whole / 3 <= spent(ledger(tmp_path, "m")) <= share * whole
    assert_nothing_is_left(server, tmp_path)
    ask(COT, max_cost=10 * whole)
    assert len(server.batched) == requests


@pytest.mark.parametrize("limit", ["requests", "bytes", "queue", "day"])
def test_what_one_batch_cannot_take_goes_into_the_next(ask, server, tmp_path, monkeypatch, limit):
    if limit == "requests":
        monkeypatch.setattr(batches, "MOST_REQUESTS", 2)
    elif limit == "bytes":
        monkeypatch.setattr(batches, "MOST_BYTES", 2000)
    else:
        setattr(server, "queue_limit" if limit == "queue" else "runs_at_most", 2)
    transcripts = ask()
    assert len(server.batches) >= 3
    assert len(server.batched) == PAIRS
    assert {each.exchanges[0].reply.stop for each in transcripts} == {"end"}
    assert_nothing_is_left(server, tmp_path)


@pytest.mark.parametrize(
    "call",
    ["POST files", "POST batches", "GET batches one", "GET files one content", "DELETE files one"],
)
def test_an_outage_longer_than_a_direct_request_bears_is_waited_out(ask, server, tmp_path, call):
    faults = [problem(429), Response(None), problem(503)] * 10
    server.before = lambda made: faults.pop() if faults and made == call else None
    ask()
    assert (faults, len(server.batches), len(server.batched)) == ([], 1, PAIRS)
    assert_nothing_is_left(server, tmp_path)


def test_an_outage_that_lasts_is_a_temporary_error_also_for_the_next_job(ask, server):
    server.before = lambda call: problem(503) if call == "GET batches one" else None
    for _ in range(2):
        with pytest.raises(
            TemporaryError, match=r"could not get the status of the batch .*http_503"
        ):
            ask(retries=1)
    server.before = lambda call: None
    ask()
    assert (len(server.batches), len(server.batched)) == (1, PAIRS)


def test_an_address_that_never_answers_is_given_up_soon(ask, server):
    server.before = lambda call: Response(None)
    with pytest.raises(TemporaryError, match="no_connection"):
        ask(retries=2)
    assert server.calls.count("POST files") == 3


def test_a_queue_that_empties_late_is_waited_for_and_then_filled_again(
    ask, server, tmp_path, monkeypatch
):
    pauses = []

    def pause(api, fault, tries):
        pauses.append(tries)
        server.queue_limit = 1000 * (len(pauses) == 12)

    monkeypatch.setattr(batch_api.BatchApi, "pause", pause)
    server.queue_limit = 0
    ask(Prompt(strategy="choice", temperature=1, samples=17), stop_early=False)
    assert pauses == sorted(set(pauses))
    ran = [batch for batch in server.batches.values() if batch["status"] == "completed"]
    assert (len(ran), len(server.batched)) == (4, 1 + 4 + 16 + 64)
    assert_nothing_is_left(server, tmp_path)


def test_a_queue_that_stays_full_is_a_temporary_error(ask, server, tmp_path):
    server.queue_limit = 0
    with pytest.raises(TemporaryError, match=r"\(token_limit_exceeded\); every reply is kept"):
        ask(retries=1)
    assert spent(ledger(tmp_path, "m")) == pytest.approx(0)
    assert_nothing_is_left(server, tmp_path)


def test_a_cancelled_batch_keeps_its_replies_and_is_not_submitted_again(ask, server, tmp_path):
    server.runs_at_most, server.ends_early_as = 3, "cancelled"
    with pytest.raises(TempreError, match=r"did not run the batch \(cancelled\)"):
        ask()
    assert_nothing_is_left(server, tmp_path)
    ask()
    assert (len(server.batches), len(server.batched)) == (2, PAIRS)


def test_the_faults_of_single_requests(ask, server):
    faults = [problem(500), problem(400, "context_length_exceeded"), problem(400, "content_filter")]
    server.fault = lambda number, request: faults[number] if number < 3 else None
    transcripts = ask()
    counts = count_answers(predict(transcripts), transcripts)
    assert (counts["prompt_too_long"], counts["refused"], len(server.batched)) == (1, 1, PAIRS + 1)


@pytest.mark.parametrize(
    ("fault", "message", "count"),
    [
        (
            problem(400, "bad", param="temperature", message=TEXT),
            r"\(field temperature, code bad",
            1,
        ),
        (problem(429, "insufficient_quota"), "quota is used up", 1),
        (problem(500), "5 pairs lack a reply", 3),
    ],
)
def test_a_fault_of_all_requests_ends_the_job(ask, server, tmp_path, caplog, fault, message, count):
    server.fault = lambda number, request: fault
    with pytest.raises(TempreError, match=message) as raised:
        ask(retries=2)
    assert TEXT[:30] not in str(raised.value) + caplog.text
    assert (len(server.batches), spent(ledger(tmp_path, "m"))) == (count, pytest.approx(0))
    assert_nothing_is_left(server, tmp_path)


@pytest.mark.parametrize(
    ("call", "status", "message"),
    [
        ("POST files", 404, "has no batch API"),
        ("POST batches", 401, "refused access"),
        ("POST batches", 400, r"could not create a batch .*\(HTTP 400"),
        ("POST batches", 503, r"did not run the batch \(http_503"),
    ],
)
def test_a_refused_batch_leaves_no_file_and_no_cost(ask, server, tmp_path, call, status, message):
    server.before = lambda made: problem(status) if made == call else None
    with pytest.raises(TempreError, match=message) as raised:
        ask(retries=1)
    assert raised.type is (TemporaryError if status == 503 else TempreError)
    assert spent(ledger(tmp_path, "m")) == pytest.approx(0)
    assert_nothing_is_left(server, tmp_path)


def test_a_server_without_the_api_can_be_asked_directly_afterwards(ask, server):
    server.before = lambda call: problem(404)
    with pytest.raises(TempreError, match="remove 'batch'"):
        ask()
    ask(batch=False)
    assert len(server.requests) == PAIRS


@pytest.mark.parametrize("call", ["GET files one content", "GET batches one", "POST files"])
@pytest.mark.parametrize(
    "response", [problem(404), Response(b"<html>"), Response(b"")], ids=["404", "page", "empty"]
)
def test_an_answer_that_cannot_be_read_loses_no_reply(ask, server, tmp_path, call, response):
    server.before = lambda made: response if made == call else None
    with pytest.raises(TempreError):
        ask(retries=0)
    server.before = lambda made: None
    ask()
    assert (len(server.batches), len(server.batched)) == (1, PAIRS)
    assert_nothing_is_left(server, tmp_path)


@pytest.mark.parametrize(
    ("prompt", "choice", "usage", "message"),
    [
        (CHOICE, {}, {"completion_tokens": 500}, "ignores the length limit"),
        (COT, {"logprobs": None}, {}, "gives no log probabilities"),
        (Prompt(strategy="choice", answers="constrained"), {}, {}, "does not support constrained"),
        (CHOICE, {"message": {"reasoning_content": "A"}}, {}, "into 'reasoning_content'"),
    ],
)
def test_replies_of_the_wrong_kind_are_paid_for_in_one_batch_only(
    ask, server, prompt, choice, usage, message
):
    def fault(number, request):
        response = completion(request, **choice)
        response.body["usage"] |= usage
        return response

    server.fault = fault
    with pytest.raises(TempreError, match=message):
        ask(prompt)
    assert len(server.batches) == 1


def test_a_prompt_that_was_cut_gives_no_reply(ask, server):
    def fault(number, request):
        response = completion(request)
        response.body["usage"]["prompt_tokens"] = 512
        return response

    server.fault = fault
    transcripts = ask(document=note(TEXT * 30))
    assert {each.exchanges[0].reply.failure for each in transcripts} == {"prompt_too_long"}


def test_a_file_that_cannot_be_deleted_fails_the_job_until_it_is(ask, server, tmp_path):
    server.before = lambda call: problem(500) if call.startswith("DELETE") else None
    with pytest.raises(TempreError, match="could not delete file-"):
        ask(retries=0)
    server.before = lambda call: None
    ask()
    assert len(server.batched) == PAIRS
    assert_nothing_is_left(server, tmp_path)


def test_a_batch_that_this_key_cannot_see_is_not_submitted_again(ask, server, monkeypatch):
    kill_while_waiting(ask, monkeypatch)
    server.batches.clear()
    with pytest.raises(TempreError, match=r"use the key that submitted it\. To give this batch up"):
        ask()
    assert not server.batches


def test_a_large_job_stops_after_a_small_batch_of_useless_replies(ask, server, monkeypatch):
    monkeypatch.setattr(batch_runner, "LARGE_JOB", 30)
    server.fault = lambda n, body: completion(body, message={"content": ""}) if n else problem(500)
    with pytest.raises(TempreError, match="none of 59 replies is of use"):
        ask(Prompt(strategy="choice", temperature=1, samples=40))
    assert len(server.batched) == 20 + 40


def test_a_model_that_rejects_the_cache_marks_gets_a_batch_without_them(ask, server):
    rejection = problem(400, message="prompt_cache_options is not supported on this model")
    server.fault = lambda number, body: rejection if "prompt_cache_options" in body else None
    transcripts = ask(document=note(TEXT * 20), provider="openai")
    assert {each.exchanges[0].reply.stop for each in transcripts} == {"end"}
    assert (len(server.batches), "prompt_cache_key" in server.batched[-1]) == (2, True)


def test_a_provider_without_this_api_is_sent_nothing(ask, server):
    with pytest.raises(TempreError, match="anthropic does not offer"):
        ask(provider="anthropic")
    assert not server.calls
