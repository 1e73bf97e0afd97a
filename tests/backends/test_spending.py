"""The bill, which a fake server keeps by itself, stays within `max_cost` under every fault."""

import random
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

import psutil
import pytest
from fake_server import Response, completion
from runs import COT, DEMO, RUN, TEMPRE, configure, tempre
from tiny import job

from tempre.backends.openai import client
from tempre.backends.openai.spending import ledger, spent
from tempre.config import Model, Prompt
from tempre.errors import TempreError
from tempre.pairs.gold import gold_pairs
from tempre.util.files import write_json
from tempre.zeroshot.provenance import account

PRICE = {"input": 30, "output": 120}
SCORED = Prompt(strategy="cot", answers="score")


class Biller:
    """Bills each request as `behaviour` says, which returns the response and the hidden extras."""

    def __init__(self, behaviour):
        self.behaviour, self.bill, self.random = behaviour, 0.0, random.Random(0)

    def __call__(self, number, request):
        response = completion(request)
        usage = response.body["usage"]
        prompt_tokens = usage["prompt_tokens"]
        response, more_prompt, more_reply = self.behaviour(response, usage, number, self.random)
        self.bill += (30 * (prompt_tokens + more_prompt) + 120 * (1 + more_reply)) / 1e6
        return response


def honest(response, usage, number, rng):
    return response, 0, 0


def reasons_in_the_total(response, usage, number, rng):
    usage |= {"completion_tokens": 2, "total_tokens": usage["prompt_tokens"] + 1500}
    return response, 0, 1499


def reasons_for_a_varying_time(response, usage, number, rng):
    tokens = rng.randint(400, 800)
    usage["completion_tokens_details"] = {"reasoning_tokens": tokens}
    return response, 0, tokens


def reasons_little_at_first(response, usage, number, rng):
    tokens = 1500 if number else 40
    usage["total_tokens"] = usage["prompt_tokens"] + 1 + tokens
    return response, 0, tokens


def creates_its_cache(response, usage, number, rng):
    usage["cache_creation_input_tokens"] = usage["prompt_tokens"]
    return response, usage["prompt_tokens"] / 4, 0


def writes_its_cache(response, usage, number, rng):
    usage["prompt_tokens_details"] = {"cache_write_tokens": usage["prompt_tokens"]}
    return response, usage["prompt_tokens"] / 4, 0


def adds_a_system_prompt(response, usage, number, rng):
    usage["prompt_tokens"] += 6000
    return response, 6000, 0


def ignores_the_limit(response, usage, number, rng):
    usage["completion_tokens"] = 422
    return response, 0, 421


def gives_no_usage(response, usage, number, rng):
    usage.clear()
    return response, 0, 0


def fails_after_the_work(response, usage, number, rng):
    failures = [Response(None), Response({}, 504), Response({}, 500), Response({"choices": []})]
    return rng.choice([response, response, *failures]), 0, 0


def filters_after_the_work(response, usage, number, rng):
    return Response({"error": {"code": "content_filter"}}, 400), 0, 0


def reasons_and_drops_connections(response, usage, number, rng):
    reasons_in_the_total(response, usage, number, rng)
    return Response(None) if number % 2 else response, 0, 1499


@pytest.fixture
def asking(server, demo, tmp_path, monkeypatch):
    monkeypatch.setattr(client, "FIRST_DELAY", 0.001)

    def asking(notes=demo, **settings):
        model = Model(backend="openai", id="fake", base_url=server.url, price=PRICE, **settings)
        return job(model, SCORED, tmp_path, [(each, gold_pairs(each)) for each in notes])

    return asking


@pytest.mark.parametrize(
    "behaviour",
    [
        *(honest, reasons_in_the_total, reasons_for_a_varying_time, writes_its_cache),
        *(adds_a_system_prompt, ignores_the_limit, gives_no_usage, fails_after_the_work),
        *(filters_after_the_work, reasons_and_drops_connections),
        *(reasons_little_at_first, creates_its_cache),
    ],
)
@pytest.mark.slow
def test_the_bill_stays_within_the_cap_over_several_runs(asking, server, tmp_path, behaviour):
    server.fault, server.latency = Biller(behaviour), 0.002
    for _ in range(3):
        with pytest.raises(TempreError, match="stopped at 'max_cost'"):
            asking(max_cost=1, retries=20).transcripts()
    assert 0.1 < server.fault.bill <= spent(ledger(tmp_path, "m")) + 1e-9 <= 1


@pytest.mark.parametrize("behaviour", [reasons_in_the_total, writes_its_cache])
def test_the_reported_cost_is_the_bill(asking, server, demo, tmp_path, behaviour):
    server.fault, work = Biller(behaviour), asking(demo[:1])
    cost = account(work.transcripts(), work.model, tmp_path)["cost"]
    assert cost == pytest.approx(server.fault.bill)
    assert spent(ledger(tmp_path, "m")) == pytest.approx(server.fault.bill)


def test_a_request_is_in_the_ledger_before_the_server_sees_it(asking, server, demo, tmp_path):
    biller, margins = Biller(honest), []

    def fault(number, request):
        response = biller(number, request)
        margins.append(spent(ledger(tmp_path, "m")) - biller.bill)
        return response

    server.fault = fault
    asking(demo[:1]).transcripts()
    assert min(margins) > 0


def test_the_larger_of_two_length_limits_is_reserved(asking, server):
    def writes_long_replies_later(response, usage, number, rng):
        usage["completion_tokens"] = 1 if number < 12 else 4000
        return response, 0, usage["completion_tokens"] - 1

    server.fault, server.latency = Biller(writes_long_replies_later), 0.01
    with pytest.raises(TempreError, match="stopped at 'max_cost'"):
        asking(max_cost=1, request_options={"max_tokens": 4000}).transcripts()
    assert 0.5 < server.fault.bill <= 1


def test_prompts_that_are_refused_as_too_long_use_up_nothing(asking, server, tmp_path):
    too_long = Response({"error": {"code": "context_length_exceeded"}}, 400)
    server.fault = lambda number, request: too_long
    asking(max_cost=1).transcripts()
    assert spent(ledger(tmp_path, "m")) == 0 < len(server.requests)


def test_a_ledger_of_format_1_still_counts(asking, server, tmp_path):
    ledger(tmp_path, "m").parent.mkdir()
    write_json({"format": 1, "spent": 0.999}, ledger(tmp_path, "m"))
    with pytest.raises(TempreError, match=r"0\.9990 of 1 is spent"):
        asking(max_cost=1).transcripts()
    assert not server.requests


@pytest.mark.parametrize("other_name", ["m", "twin"])
def test_two_jobs_at_once_pay_once(asking, server, demo, tmp_path, other_name):
    server.fault, server.latency = Biller(honest), 0.005
    jobs = asking(demo[:1]), replace(asking(demo[:1]), name=other_name)
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda each: each.transcripts(), jobs)
    assert first == second
    assert len(server.requests) == account(first, jobs[0].model, tmp_path)["replies"]
    ledgers = {ledger(tmp_path, each.name) for each in jobs}
    assert sum(map(spent, ledgers)) == pytest.approx(server.fault.bill)


def is_at_work(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.slow
def test_a_killed_run_takes_its_job_along_and_the_next_pays_nothing_twice(tmp_path, server):
    biller, is_asking = Biller(honest), threading.Event()

    def fault(number, request):
        if number == 10:
            is_asking.set()
        return biller(number, request)

    server.fault, server.latency = fault, 0.3
    model = {"backend": "openai", "id": "fake", "base_url": server.url, "price": PRICE}
    configure(tmp_path, datasets={"d": DEMO}, prompts=COT, models={"m": model})
    target = ["--", "results/d/replies/m+cot/1-of-1.jsonl"]
    with subprocess.Popen([TEMPRE, *RUN, *target], cwd=tmp_path, stderr=subprocess.DEVNULL) as run:
        assert is_asking.wait(300)
        jobs = psutil.Process(run.pid).children(recursive=True)
        run.kill()
        while any(map(is_at_work, jobs)):
            time.sleep(0.05)
    before_the_end, server.latency = len(server.requests), 0

    tempre(tmp_path, *target)
    assert before_the_end < len(server.requests) / 2
    assert len({str(each["messages"]) for each in server.requests}) == len(server.requests)
    assert spent(ledger(tmp_path / "out dir/results/journal", "m")) == pytest.approx(biller.bill)
