"""What each provider is sent for thinking, constraints and its cache, and what comes back."""

import json
import time
from dataclasses import replace

import pytest
from fake_server import Response, completion
from tiny import TEXT, job, note

from tempre.backends.hosts import endpoint
from tempre.backends.openai.providers import provider_name, takes_older_limit
from tempre.config import Model, Prompt
from tempre.enforce.systems import of_probabilities
from tempre.errors import TempreError
from tempre.pairs.gold import gold_pairs
from tempre.zeroshot.provenance import account
from tempre.zeroshot.reply_predictions import predict

CHOICE = Prompt(strategy="choice", order="fixed")
SHORT = [note()]
LONG = [note(TEXT * 30), replace(note(f"Again. {TEXT * 30}"), id="n2")]
PRICE = {"input": 100, "cached_input": 10, "output": 0}
STRICT = {"require_parameters": True}


@pytest.fixture
def ask(server, tmp_path):
    def ask(prompt=CHOICE, notes=SHORT, folder="journal", **settings):
        model = Model(backend="openai", id="fake", base_url=server.url, price=PRICE, **settings)
        shard = [(each, gold_pairs(each)) for each in notes]
        transcripts = job(model, prompt, tmp_path / folder, shard).transcripts()
        return transcripts, account(transcripts, model, tmp_path / folder)

    return ask


def reply_with(server, message, tokens=None, **usage):
    def fault(number, request):
        response = completion(request, message=message)
        if tokens:
            response.body["choices"][0]["logprobs"] = {"content": [*map(position, tokens)]}
        response.body["usage"] |= usage
        return response

    server.fault = fault


def position(token):
    top = [{"token": token, "logprob": -0.1}, {"token": "C", "logprob": -3.0}]
    return top[0] | {"top_logprobs": [*top, {"token": "x", "logprob": -20.0}]}


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({"base_url": "https://api.openai.com/v1"}, "openai"),
        ({"base_url": "https://ours.openai.azure.com/openai/v1"}, "openai"),
        ({"base_url": "https://api.anthropic.com/v1/"}, "anthropic"),
        ({"base_url": "https://generativelanguage.googleapis.com/v1beta/openai/"}, "gemini"),
        ({"base_url": "https://openrouter.ai/api/v1"}, "openrouter"),
        ({"base_url": "https://notopenrouter.ai/v1"}, "other"),
        ({"base_url": "http://localhost:11434/v1", "provider": "Ollama"}, "ollama"),
        ({"backend": "vllm"}, "vllm"),
        ({"backend": "vllm", "command": "~/bin/llama-server --port {port}"}, "llama.cpp"),
    ],
)
def test_the_provider_is_known_by_its_host_or_program(settings, name):
    assert provider_name(Model(id="m", **{"backend": "openai"} | settings)) == name


@pytest.mark.parametrize(
    ("provider", "fields"),
    [
        ("openai", {"store": False}),
        ("anthropic", {"store": False, "thinking": {"type": "enabled", "budget_tokens": 2000}}),
        ("gemini", {"extra_body": {"google": {"thinking_config": {"thinking_budget": 2000}}}}),
        ("openrouter", {"store": False, "reasoning": {"max_tokens": 2000}, "provider": STRICT}),
        ("vllm", {"store": False, "thinking_token_budget": 2000}),
        ("llama.cpp", {"store": False, "thinking_budget_tokens": 2000}),
        ("ollama", {"store": False}),
    ],
)
def test_a_thinking_budget_in_each_providers_words(ask, server, provider, fields):
    ask(provider=provider, thinking_budget=2000)
    sent = server.requests[0]
    del sent["model"], sent["messages"]
    assert (sent.pop("temperature", None) is None) == (provider in ("openai", "anthropic"))
    limit = "max_tokens" if provider in ("ollama", "openrouter") else "max_completion_tokens"
    assert sent == fields | {limit: 2064}


@pytest.mark.parametrize(("port", "is_older"), [(11434, True), (8000, False)])
def test_ollamas_port_stands_for_its_name_of_the_length_limit(port, is_older):
    model = Model(backend="openai", id="m", base_url=f"http://localhost:{port}/v1")
    assert takes_older_limit(model, endpoint(model)) == is_older


@pytest.mark.parametrize(
    ("own", "sent"),
    [
        ({"only": ["a"]}, STRICT | {"only": ["a"]}),
        ({"require_parameters": False}, {"require_parameters": False}),
        (None, None),
    ],
)
def test_openrouters_routing_keeps_the_users_choices(ask, server, own, sent):
    ask(provider="openrouter", request_options={"provider": own})
    assert [request.get("provider") for request in server.requests] == [sent] * 5


def routing_without(field):
    said = {"error": {"message": "No endpoints found that can handle the requested parameters."}}
    return lambda number, request: Response(said, 404) if field in request else None


def test_openrouter_gets_the_length_limit_under_the_name_that_the_model_takes(ask, server):
    server.fault = routing_without("max_tokens")
    transcripts, _ = ask(provider="openrouter")
    assert {each.exchanges[0].reply.stop for each in transcripts} == {"end"}
    assert server.requests[-1]["max_completion_tokens"] == 64


def test_a_field_that_no_provider_of_openrouter_takes_stops_the_job(ask, server):
    server.fault = routing_without("temperature")
    with pytest.raises(TempreError, match=r"'request_options'.*takes all of .*temperature"):
        ask(provider="openrouter")
    transcripts, _ = ask(provider="openrouter", request_options={"temperature": None})
    assert {each.exchanges[0].reply.stop for each in transcripts} == {"end"}


@pytest.mark.parametrize(
    ("message", "usage"),
    [
        ({}, {"completion_tokens": 41, "completion_tokens_details": {"reasoning_tokens": 40}}),
        ({}, {"prompt_tokens": 100, "completion_tokens": 1, "total_tokens": 141}),
        ({}, {"completion_tokens": 41}),
        ({"reasoning_content": "Hm."}, {"completion_tokens": 41}),
        ({"content": "<think>It is not A.</think>\nB"}, {"completion_tokens": 41}),
    ],
    ids=["counted", "only in the total", "hidden", "in a field", "in the text"],
)
def test_thinking_tokens_however_a_server_shows_them(ask, server, caplog, message, usage):
    reply_with(server, {"content": "B"} | message, **usage)
    transcripts, used = ask(thinking_budget=100)
    assert (used["thinking_per_pair"], used["thinking_tokens"]) == (40, 200)
    assert predict(transcripts)["relations"].map(tuple).tolist() == [("after",)] * 5
    assert "no reply shows any reasoning" not in caplog.text


@pytest.mark.parametrize("content", ["B", "<think>\n\n</think>\n\nB"])
def test_a_budget_that_is_never_used_is_told(ask, server, caplog, content):
    reply_with(server, {"content": content, "reasoning": "\n\n"}, completion_tokens=5)
    assert ask(thinking_budget=100)[1]["thinking_tokens"] == 0
    assert "no reply shows any reasoning" in caplog.text


@pytest.mark.parametrize(
    "tokens",
    [
        ["B"],
        ["<think>", "A", " or", " B", "</think>", "\n\n", "B", "<|im_end|>"],
        ["A", "\n", "B", ""],
    ],
)
def test_the_scored_answer_is_the_one_after_the_reasoning(ask, server, tokens):
    reply_with(server, {"content": "B", "reasoning": "A or B"}, tokens, completion_tokens=9)
    scored = Prompt(strategy="choice", order="fixed", answers="score")
    predictions = predict(ask(scored, thinking_budget=100)[0])
    assert predictions["p_after"].tolist() == pytest.approx([0.948] * 5, abs=1e-3)


def test_a_scored_answer_among_other_words_is_parsed_and_weighs_as_certain(ask, server):
    words = ["A", " fever", " came", " later", ",", " so", " the", " answer", " is", " B", "."]
    reply_with(server, {"content": "".join(words)}, words, completion_tokens=50)
    scored = Prompt(strategy="choice", order="fixed", answers="score")
    predictions = predict(ask(scored, thinking_budget=100)[0])
    assert predictions["p_after"].isna().all()
    assert [*of_probabilities(predictions)[0].values()] == [0, 1, 0, 0, 0, 0]


def test_later_turns_show_the_answers_without_their_reasoning(ask, server):
    reply_with(server, {"content": "<think>Perhaps no.</think> Yes"}, completion_tokens=9)
    ask(Prompt(strategy="cot"), thinking_budget=100)
    said = {m["content"] for r in server.requests for m in r["messages"] if m["role"] != "user"}
    assert said == {"Yes"}


def test_constrained_answers_as_a_schema_or_as_vllms_choices(ask, server):
    prompt = Prompt(strategy="batchqa", order="fixed", answers="constrained")
    answers = {f"answer_{n}": "Yes" if n == 2 else "No" for n in range(5, 0, -1)}
    text = "1. No\n2. Yes\n3. No\n4. No\n5. No"
    for provider, content in [("openai", json.dumps(answers)), ("vllm", text)]:
        reply_with(server, {"content": content})
        transcripts, _ = ask(prompt, folder=provider, provider=provider)
        assert transcripts[0].exchanges[0].reply.text == text
        assert [*predict(transcripts)["relations"][0]] == ["after"]
    schema = server.requests[0]["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["answer_5"]["enum"] == ["Yes", "No"]
    choices = server.requests[-1]["structured_outputs"]["choice"]
    assert (len(choices), text in choices) == (32, True)


@pytest.mark.parametrize("content", ["I think B.", '{"answer": "F"}', '["B"]', '{"other": "B"}'])
def test_a_server_that_ignores_the_constraint_stops_the_job(ask, server, content):
    reply_with(server, {"content": content})
    with pytest.raises(TempreError, match="does not support constrained answers") as raised:
        ask(Prompt(strategy="choice", answers="constrained", temperature=1, samples=9))
    assert raised.type is TempreError
    assert len(server.requests) < 30


def test_reasoning_without_an_answer_is_unparsed_though_constrained(ask, server):
    reply_with(server, {"content": "<think>Hm.</think>"})
    transcripts, _ = ask(Prompt(strategy="choice", answers="constrained"))
    assert set(predict(transcripts)["answer_before"]) == {"unparsed"}


def test_a_thought_that_a_template_opened_and_the_limit_cut_off_is_no_scored_answer(ask, server):
    def fault(number, request):
        if number == 0:
            return completion(request, message={"content": "B, or"}, finish_reason="length")
        tokens = {"content": [*map(position, ["Hm", "</think>", "A"])]}
        response = completion(request, message={"content": "Hm</think>A"}, logprobs=tokens)
        response.body["usage"]["completion_tokens"] = 3
        return response

    server.fault, scored = fault, Prompt(strategy="choice", order="fixed", answers="score")
    transcripts, _ = ask(scored, thinking_budget=100)
    assert sorted(predict(transcripts)["answer_before"]) == ["unparsed", *["yes"] * 4]


class Cache:
    """As from GPT-5.6 on: an entry ends at a mark or else at the end, and takes time to write."""

    def __init__(self, mark):
        self.mark, self.ready_at, self.texts = mark, {}, []

    def __call__(self, number, request):
        content = request["messages"][0]["content"]
        parts = [{"text": content}] if isinstance(content, str) else content
        self.texts.append("".join(part["text"] for part in parts))
        entry = parts[0]["text"] if self.mark in parts[0] else self.texts[-1]
        is_hit = self.ready_at.setdefault(entry, time.monotonic() + 0.05) <= time.monotonic()
        details = {"cached_tokens" if is_hit else "cache_write_tokens": len(entry) // 4}
        response = completion(request, message={"content": "A"})
        response.body["usage"] |= {"prompt_tokens": len(self.texts[-1]) // 4}
        response.body["usage"]["prompt_tokens_details"] = details
        return replace(response, delay=0.05)


@pytest.mark.parametrize(
    ("provider", "mark", "key", "hits"),
    [
        ("openai", "prompt_cache_breakpoint", "prompt_cache_key", 8),
        ("openrouter", "cache_control", "session_id", 8),
        ("other", "prompt_cache_breakpoint", "prompt_cache_key", 6),
    ],
)
def test_a_note_is_written_to_the_cache_once_and_then_read(ask, server, provider, mark, key, hits):
    server.fault = plain = Cache(mark)
    _, without = ask(notes=LONG, folder="plain", provider="ollama")
    server.fault = marked = Cache(mark)
    server.requests.clear()
    transcripts, used = ask(notes=LONG, provider=provider)
    assert sorted(marked.texts) == sorted(plain.texts)
    assert sum(each.exchanges[0].reply.cached_tokens > 0 for each in transcripts) >= hits
    assert len({request.get(key) for request in server.requests} - {None}) == 2
    assert without["cached_share"] == 0
    assert used["cached_share"] > 0.09 * hits
    assert used["cost"] < without["cost"] * (1 - 0.08 * hits)


def test_an_older_model_that_rejects_breakpoints_is_asked_without_them(ask, server):
    said = {"error": {"message": "prompt_cache_options is not supported on this model"}}
    server.fault = lambda n, request: (
        Response(said, 400) if "prompt_cache_options" in request else None
    )
    ask(notes=LONG[:1], provider="openai")
    assert len(server.requests) == 1 + 5
    assert isinstance(server.requests[-1]["messages"][0]["content"], str)
    assert "prompt_cache_key" in server.requests[-1]


def test_cache_marks_ask_for_no_stored_reply_again(ask, server):
    ask(notes=LONG[:1])
    assert all(isinstance(each["messages"][0]["content"], str) for each in server.requests)
    ask(notes=LONG[:1], provider="openai")
    assert len(server.requests) == 5
