"""A server that truncates prompts is told from one that counts oddly, in a job or a journal."""

from dataclasses import replace
from os.path import commonprefix

import pytest
from fake_server import completion
from tiny import TEXT, job, note

from tempre.backends.openai.client import Client
from tempre.backends.openai.truncation import TruncationDetector
from tempre.config import Model, Prompt
from tempre.pairs.gold import gold_pairs
from tempre.zeroshot import journal

NOTE = replace(note(), text=TEXT + " The wound was clean and dry at each visit." * 70)
PAIRS = gold_pairs(NOTE)
COT = Prompt(strategy="cot", answers="score", order="fixed")
BATCHQA = Prompt(strategy="batchqa", order="fixed")
FRAME = 20


@pytest.fixture
def ask(server, tmp_path):
    def ask(prompt=COT, pairs=PAIRS, **settings):
        """Return how each conversation failed, if it did."""
        model = Model(backend="openai", id="m", base_url=server.url, concurrency=1, **settings)
        server.requests.clear()
        transcripts = job(model, prompt, tmp_path / "journal", [(NOTE, pairs)]).transcripts()
        return [each.exchanges[-1].reply.failure for each in transcripts]

    return ask


@pytest.fixture
def earlier(monkeypatch, ask):
    def earlier(*arguments, **settings):
        """Ask as a release that stored every reply."""
        with monkeypatch.context() as patch:
            patch.setattr(journal, "FORMAT", 6)
            patch.setattr(TruncationDetector, "was_truncated", lambda *_: False)
            return ask(*arguments, **settings)

    return earlier


@pytest.fixture
def folder(tokenizer, tmp_path):
    tokenizer.save_pretrained(tmp_path / "tokenizer")
    return str(tmp_path / "tokenizer")


@pytest.fixture
def tokens(tokenizer):
    return lambda texts: FRAME + sum(len(tokenizer.tokenize(text)) for text in texts)


def count_with(server, count, build=""):
    def fault(number, request):
        response = completion(request)
        texts = [message["content"] for message in request["messages"]]
        response.body["usage"]["prompt_tokens"] = count(texts)
        response.body["system_fingerprint"] = build
        return response

    server.fault = fault


def whole(texts):
    return FRAME + len("".join(texts)) // 4


def dropping_from(turn):
    return lambda texts: whole(texts[len(texts[0]) > 1000 and len(texts) >= 2 * turn - 1 :])


def without_the_cache():
    seen = [""]

    def count(texts):
        text = "".join(texts)
        cached = max(len(commonprefix([text, each])) for each in seen)  # noqa: RUF071
        seen.append(text)
        return FRAME + (len(text) - cached) // 4

    return count


ODD_COUNTS = {
    "none": lambda: lambda texts: 0,
    "small constant": lambda: lambda texts: 100,
    "large constant": lambda: lambda texts: 600,
    "constant like a context": lambda: lambda texts: 1024,
    "messages": lambda: len,
    "last message": lambda: lambda texts: whole(texts[-1:]),
    "too few": lambda: lambda texts: whole(texts) // 2,
    "without the cache": without_the_cache,
}


def stop_after_openings(ask, server, count):
    """Run a job that gets only the first turn of each conversation."""
    count_with(server, count)
    answer = server.fault

    def fault(number, request):
        response = answer(number, request)
        return replace(response, status=503) if len(request["messages"]) > 1 else response

    server.fault = fault
    assert set(ask(retries=0, max_failures=len(PAIRS))) == {"http_503"}


def test_a_resumed_job_notices_a_dropped_note_in_its_first_request(ask, server):
    stop_after_openings(ask, server, whole)
    count_with(server, dropping_from(2))
    assert ask() == ["prompt_too_long"] * 5
    count_with(server, whole)
    assert (any(ask()), len(server.requests)) == (False, 25)


@pytest.mark.parametrize("context", [200, 600])
def test_a_cut_to_any_small_context_is_noticed(ask, server, context):
    count_with(server, lambda texts: min(whole(texts), context))
    assert ask(BATCHQA) == ["prompt_too_long"] * 5


@pytest.mark.parametrize(
    ("lost", "failure"), [(40, "prompt_too_long"), (3, "prompt_too_long"), (0, None)]
)
def test_a_small_cut_is_noticed_with_the_tokenizer(ask, server, tokens, folder, lost, failure):
    ask(BATCHQA, PAIRS[:1], revision="to see the prompt")
    context = tokens([server.requests[0]["messages"][0]["content"]]) - lost
    count_with(server, lambda texts: min(tokens(texts), context))
    assert ask(BATCHQA, PAIRS[:1], tokenizer=folder) == [failure]


@pytest.mark.parametrize("has_tokenizer", [False, True])
@pytest.mark.parametrize("kind", ODD_COUNTS)
def test_odd_counts_are_no_cut_and_cost_few_requests(ask, server, folder, kind, has_tokenizer):
    count_with(server, ODD_COUNTS[kind]())
    assert not any(ask(tokenizer=folder if has_tokenizer else None))
    assert len(server.requests) <= 30 + 6


def test_another_models_tokenizer_raises_no_alarm_and_hides_no_cut(ask, server, folder, caplog):
    count_with(server, dropping_from(6))
    assert ask(tokenizer=folder) == ["prompt_too_long"] * 5
    assert caplog.text.count("counts other tokens than the server") == 1
    count_with(server, whole)
    assert (any(ask()), len(server.requests)) == (False, 5)


def test_what_ollama_writes_after_a_scored_answer_is_no_cut(ask, server, monkeypatch):
    def fault(number, request):
        response = completion(request)
        response.body["usage"]["completion_tokens"] = request.get("max_tokens", 5000)
        response.body["system_fingerprint"] = "fp_ollama"
        return response

    server.fault = fault
    monkeypatch.setattr(Client, "_ollamas_context", lambda *_: 4096)
    assert (any(ask()), len(server.requests)) == (False, 30)


def test_a_tokenizer_that_cannot_be_read_is_told(ask, tmp_path, caplog):
    (tmp_path / "tokenizer.json").write_text("{}")
    assert not any(ask(BATCHQA, tokenizer=str(tmp_path)))
    assert "a slight truncation may go unnoticed" in caplog.text


def test_reasoning_that_a_template_removes_from_earlier_turns_is_no_cut(ask, server):
    def fault(number, request):
        response = completion(request, message={"content": f"<think>{'Hm, so. ' * 400}</think>No"})
        questions = [message["content"] for message in request["messages"][::2]]
        response.body["usage"]["prompt_tokens"] = whole(questions)
        return response

    server.fault = fault
    assert (any(ask(Prompt(strategy="cot"))), len(server.requests)) == (False, 30)


@pytest.mark.parametrize(("build", "provider"), [("fp_ollama", None), ("", "ollama")])
def test_of_ollamas_stored_replies_only_those_without_the_note_are_asked_again(
    ask, earlier, server, build, provider
):
    count_with(server, dropping_from(5), build)
    earlier(provider=provider)
    count_with(server, whole, build)
    assert not any(ask(provider=provider))
    assert sorted(len(each["messages"]) for each in server.requests) == [9] * 5 + [11] * 5
    assert (any(ask(provider=provider)), server.requests) == (False, [])


def test_stored_replies_of_a_resumed_job_on_any_server_are_asked_again(ask, earlier, server):
    stop_after_openings(earlier, server, whole)
    count_with(server, dropping_from(2))
    earlier()
    count_with(server, whole)
    assert (any(ask()), len(server.requests)) == (False, 25)


@pytest.mark.parametrize(("lost", "asked_again"), [(40, 5), (-1000, 0)])
def test_a_stored_small_cut_is_found_with_the_tokenizer(
    ask, earlier, server, tokens, folder, lost, asked_again
):
    count_with(server, lambda texts: min(tokens(texts), tokens([NOTE.text]) - lost), "fp_ollama")
    earlier(BATCHQA)
    count_with(server, tokens, "fp_ollama")
    assert not any(ask(BATCHQA, tokenizer=folder))
    assert sum(NOTE.text in str(each) for each in server.requests) == asked_again


@pytest.mark.parametrize("is_resumed", [False, True])
@pytest.mark.parametrize("kind", [kind for kind in ODD_COUNTS if kind != "last message"])
def test_no_stored_reply_is_asked_again_for_odd_counts(
    ask, earlier, server, folder, kind, is_resumed
):
    count = ODD_COUNTS[kind]()
    if is_resumed:
        stop_after_openings(earlier, server, count)
    count_with(server, count)
    earlier()
    assert (any(ask(tokenizer=folder)), server.requests) == (False, [])
