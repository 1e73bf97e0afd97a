"""Servers that differ from OpenAI's, as their users report. A fake one stands in for each."""

import json
from dataclasses import replace
from os.path import commonprefix

import pytest
from fake_server import Response, completion
from tiny import TEXT, job, note

from tempre.config import Model, Prompt
from tempre.errors import TempreError
from tempre.pairs.gold import gold_pairs
from tempre.zeroshot.reply_predictions import count_answers, predict

COT, BATCHQA = Prompt(strategy="cot"), Prompt(strategy="batchqa")


@pytest.fixture
def ask(server, tmp_path):
    def ask(prompt=COT, notes=None, **settings):
        model = Model(backend="openai", id="fake", base_url=server.url, **settings)
        shard = [(each, gold_pairs(each)) for each in notes or [note()]]
        transcripts = job(model, prompt, tmp_path, shard).transcripts()
        return count_answers(predict(transcripts), transcripts)

    return ask


def long_note(characters):
    filler = " The wound was clean and dry at each visit." * (characters // 43)
    return replace(note(), text=TEXT + filler)


def with_usage(request, **usage):
    response = completion(request)
    response.body["usage"] |= usage
    return response


def cutting_at(context):
    def fault(number, request):
        whole = completion(request).body["usage"]["prompt_tokens"]
        return with_usage(request, prompt_tokens=min(whole, context))

    return fault


def test_of_a_list_of_parts_only_the_text_is_read(ask, server):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "The answer is Yes."}]}
    message = {"content": [thought, {"type": "text", "text": "N"}, {"type": "text", "text": "o"}]}
    server.fault = lambda number, request: completion(request, message=message)
    assert ask()["no"] == 25


@pytest.mark.parametrize(("characters", "too_long"), [(40_000, 5), (8_600, 5), (6_000, 0)])
def test_a_prompt_that_was_cut_without_notice_is_too_long(ask, server, characters, too_long):
    server.fault = cutting_at(2048)
    assert ask(BATCHQA, [long_note(characters)])["prompt_too_long"] == too_long


def test_a_prompt_of_exactly_a_usual_context_is_not_taken_for_cut(ask, server):
    def fault(number, request):
        is_padded = request["messages"][0]["content"].startswith("Request")
        return with_usage(request, prompt_tokens=2048 + 32 * is_padded)

    server.fault = fault
    assert ask(BATCHQA, concurrency=1)["prompt_too_long"] == 0
    assert len(server.requests) == 5 + 1


def test_a_note_that_is_known_to_be_cut_is_not_paid_for_again_and_again(ask, server, demo):
    server.fault = cutting_at(2048)
    long = replace(demo[0], text=demo[0].text + long_note(40_000).text)
    assert ask(BATCHQA, [long], concurrency=1)["prompt_too_long"] == len(gold_pairs(long)) == 16
    assert len(server.requests) <= 6


def test_a_refused_recount_shows_that_the_server_cuts_nothing(ask, server):
    def fault(number, request):
        if request["messages"][0]["content"].startswith("Request"):
            return Response({"error": {"code": "context_length_exceeded"}}, 400)
        return with_usage(request, prompt_tokens=2047)

    server.fault = fault
    assert ask(BATCHQA)["failed"] == 0
    assert len(server.requests) == 5 + 1


def without_the_cached(server, field):
    def fault(number, request):
        text, whole = str(request["messages"]), completion(request).body["usage"]["prompt_tokens"]
        earlier = (str(each["messages"]) for each in server.requests)
        shared = (commonprefix([text, each]) for each in earlier)  # noqa: RUF071
        cached = max(map(len, shared), default=0) // 4
        cached = min(cached, whole - 1)
        return with_usage(request, prompt_tokens=whole - cached, **{field: cached})

    return fault


@pytest.mark.parametrize("field", ["unreported", "cache_read_input_tokens"])
def test_a_count_without_the_cached_tokens_is_no_cut(ask, server, field):
    server.fault = without_the_cached(server, field)
    assert ask(notes=[long_note(5000)], concurrency=1)["failed"] == 0
    assert len(server.requests) <= 30 + 2


def test_a_note_that_was_dropped_from_a_conversation_is_too_long(ask, server):
    def fault(number, request):
        return with_usage(request, prompt_tokens=60) if len(request["messages"]) > 3 else None

    server.fault = fault
    assert ask(notes=[long_note(4000)])["prompt_too_long"] == 5


@pytest.mark.parametrize(
    ("characters", "counts", "asked_again"),
    [
        (40_000, [2050] * 5, 5),
        (8_600, [2048] * 5, 5),
        (8_600, [2040, 2044, 2048, 2052, 2052], 0),
        (8_600, [2300, 600, 600, 600, 600], 0),
    ],
)
def test_of_an_older_journal_only_replies_to_truncated_prompts_are_asked_again(
    ask, server, tmp_path, characters, counts, asked_again
):
    prompt = BATCHQA.model_copy(update={"order": "fixed"})
    ask(prompt, [long_note(characters)])
    (path,) = tmp_path.glob("*/*/*.jsonl")
    records = [json.loads(line) for line in path.read_text().splitlines()]
    for record, count in zip(records, counts, strict=True):
        del record["cache_write_tokens"]
        record |= {"format": 2, "prompt_tokens": count}
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    server.requests.clear()
    for _ in range(2):
        ask(prompt, [long_note(characters)])
        assert len(server.requests) == asked_again


def test_a_length_limit_must_be_a_number():
    with pytest.raises(ValueError, match="must be a whole number"):
        Model(backend="openai", id="m", request_options={"max_completion_tokens": "8k"})


def rambles_without(field):
    def fault(number, request):
        if field in request:
            return completion(request, message={"content": "No"})
        rambling = completion(request, message={"content": "Yes" + ", certainly" * 210})
        rambling.body["usage"]["completion_tokens"] = 422
        return rambling

    return fault


def test_an_ignored_length_limit_is_given_under_its_older_name(ask, server):
    server.fault = rambles_without("max_tokens")
    assert ask(concurrency=1, retries=0)["no"] == 25
    assert [each.get("max_tokens") for each in server.requests] == [None] + [64] * 30


def test_a_server_that_ignores_both_names_stops_the_job(ask, server):
    server.fault = rambles_without("n_predict")
    with pytest.raises(TempreError, match=r"ignores the length limit.*'request_options'"):
        ask(concurrency=1)
    assert len(server.requests) == 2
    assert ask(request_options={"n_predict": 64})["no"] == 25
    assert ask(request_options={"max_completion_tokens": None})["yes"] == 25


def test_a_rejected_length_limit_is_given_under_its_older_name(ask, server):
    detail = [{"type": "extra_forbidden", "loc": ["body", "max_completion_tokens"]}]
    refusal = Response({"object": "error", "message": {"detail": detail}}, 422)
    server.fault = lambda number, request: refusal if "max_completion_tokens" in request else None
    assert ask()["failed"] == 0
    assert server.requests[-1]["max_tokens"] == 64


@pytest.mark.parametrize(
    "body",
    [
        {"error": {"message": "prompt is too long: 9000 tokens > 8000 maximum"}},
        [{"error": {"code": 400, "message": "The input token count (9000) exceeds the maximum"}}],
        {"message": "Input is too long for requested model."},
        {"error": "This model's maximum prompt length is 8000 but the request has 9000 tokens."},
        {"error": {"message": "Input length (9000 tokens) exceeds the maximum allowed length"}},
        {"error": "`inputs` tokens + `max_new_tokens` must be <= 8000"},
        {"error": {"message": "max_tokens must be at least 1, got 0.", "param": "max_tokens"}},
    ],
)
def test_other_wordings_of_too_long(ask, server, body):
    server.fault = lambda number, request: Response(body, 400)
    assert ask()["prompt_too_long"] == len(server.requests) == 5


@pytest.mark.parametrize(
    ("status", "said"),
    [
        (429, "Request too large for m on tokens per min (TPM): Limit 300, Requested 900."),
        (500, "This prompt exceeds the maximum model length."),
        (500, "the request exceeds the available context size, try increasing it"),
        (502, "Upstream error: This model's maximum context length is 8000 tokens."),
    ],
)
def test_too_long_under_the_status_of_a_passing_fault_is_sent_once(ask, server, status, said):
    server.fault = lambda number, request: Response({"error": {"message": said}}, status)
    assert ask()["prompt_too_long"] == len(server.requests) == 5


def from_gemini(quota, limit):
    said = f"You exceeded your current quota. Quota exceeded for metric: requests, limit: {limit}"
    details = [{"violations": [{"quotaId": f"GenerateRequests{quota}PerProjectPerModel"}]}]
    return [{"error": {"code": 429, "message": said, "details": details}}]


@pytest.mark.parametrize(
    ("status", "body"),
    [
        (429, {"error": {"message": "Too many tokens, please wait before trying again."}}),
        (
            429,
            {"error": {"message": "Rate limit reached (TPM): Limit 900, Used 800, Requested 300"}},
        ),
        (429, from_gemini("PerMinute", 10)),
        (500, {"error": {"message": "Out of memory. Try a smaller context length."}}),
    ],
)
def test_a_passing_fault_in_similar_words_is_waited_out(ask, server, status, body):
    refusal = Response(body, status, {"Retry-After": "0.01"})
    server.fault = lambda number, request: refusal if number == 0 else None
    assert (ask()["failed"], len(server.requests)) == (0, 31)


@pytest.mark.parametrize(
    ("status", "body"),
    [
        (400, {"error": {"message": "Your credit balance is too low to access the API."}}),
        (402, {}),
        (403, {"error": "Your team has used all available credits."}),
        (429, [{"error": {"code": 429, "message": "Your prepayment credits are depleted."}}]),
        (429, from_gemini("PerDay", 250)),
        (429, from_gemini("PerMinute", 0)),
    ],
)
def test_used_up_credit_stops_the_job_and_loses_no_reply(ask, server, status, body):
    server.fault = lambda number, request: Response(body, status) if number == 2 else None
    with pytest.raises(TempreError, match="quota is used up; every reply is kept") as raised:
        ask(concurrency=1)
    assert (raised.type, len(server.requests)) == (TempreError, 3)
    assert (ask()["failed"], len(server.requests)) == (0, 31)


def in_reasoning(request):
    return completion(request, message={"content": None, "reasoning_content": "No"})


def test_answers_in_the_field_for_reasoning_stop_the_job_and_are_not_kept(ask, server):
    server.fault = lambda number, request: in_reasoning(request)
    with pytest.raises(TempreError, match=r"whole reply into 'reasoning_content'.*parser"):
        ask(concurrency=1)
    assert len(server.requests) == 2
    server.fault = lambda number, request: None
    found = ask()
    assert (found["empty"], found["yes"] + found["no"]) == (0, 25)


@pytest.mark.parametrize(("place", "probes"), [(0, 1), (9, 0)])
def test_one_reply_that_ends_within_its_reasoning_is_empty(ask, server, place, probes):
    server.fault = lambda number, request: in_reasoning(request) if number == place else None
    assert (ask(concurrency=1)["empty"], len(server.requests)) == (1, 30 + probes)


def test_an_error_in_a_list_names_its_field(ask, server):
    refusal = Response([{"error": {"code": 400, "message": 'Unknown name "store"'}}], 400)
    server.fault = lambda number, request: refusal if "store" in request else None
    with pytest.raises(TempreError, match='Unknown name "store"'):
        ask()
    assert ask(request_options={"store": None})["failed"] == 0


def test_a_flagged_note_fails_its_own_pairs_only(ask, server, demo):
    flagged, others = demo[:3], demo[3:4]

    def fault(number, request):
        is_flagged = any(each.text in request["messages"][0]["content"] for each in flagged)
        return Response({"error": {"message": "Flagged"}}, 403) if is_flagged else None

    server.fault, failing = fault, sum(len(gold_pairs(each)) for each in flagged)
    with pytest.raises(TempreError, match=f"{failing} pairs lack a reply"):
        ask(BATCHQA, [*flagged, *others])
    found = ask(BATCHQA, [*flagged, *others], max_failures=failing)
    assert (found["failed"], found["yes"] + found["no"]) == (5 * failing, len(gold_pairs(demo[3])))


@pytest.mark.parametrize("first_refused", [0, 10])
def test_a_key_without_access_still_stops_the_job(ask, server, demo, first_refused):
    server.fault = lambda number, request: Response({}, 403) if number >= first_refused else None
    with pytest.raises(TempreError, match=r"refused access \(HTTP 403\)"):
        ask(BATCHQA, demo, concurrency=1)
    assert len(server.requests) <= first_refused + 3
