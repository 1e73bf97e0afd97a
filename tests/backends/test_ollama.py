"""SmolLM2 on a real Ollama, which silently truncates long prompts."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from dataclasses import replace

import httpx2
import pytest
from tiny import TEXT, job, note
from transformers import AutoTokenizer

from tempre.backends.openai.backend import OpenAIBackend
from tempre.backends.openai.client import Client
from tempre.backends.openai.truncation import TruncationDetector
from tempre.backends.weights import fetch
from tempre.config import Model, Prompt
from tempre.errors import TemporaryError
from tempre.pairs.gold import gold_pairs
from tempre.zeroshot import journal
from tempre.zeroshot.strategies import make_strategy

pytestmark = pytest.mark.slow

SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
CONTEXT = 600
FRAME = 9
"""The tokens of Ollama's template around one message."""
COT = Prompt(strategy="cot", answers="score", order="fixed")
CHOICE = Prompt(strategy="choice", answers="score", order="fixed")


class Ollama:
    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as free:
            host = f"127.0.0.1:{free.getsockname()[1]}"
        own = {"HOME": str(folder), "OLLAMA_MODELS": str(folder / "models"), "OLLAMA_HOST": host}
        self.environment = os.environ | own | {"OLLAMA_NO_CLOUD": "1"}
        self.folder, self.url = folder, f"http://{host}"

    def wait_until_ready(self, process):
        while process.poll() is None:
            with suppress(httpx2.TransportError):
                return httpx2.get(self.url, trust_env=False)
            time.sleep(0.1)
        pytest.fail((self.folder / "output").read_text())

    def set_context(self, context):
        """Make the model `smol` again, so that only its context differs."""
        settings = f"FROM ./smol.gguf\nPARAMETER num_thread 1\nPARAMETER num_ctx {context}\n"
        (self.folder / "Modelfile").write_text(settings)
        create = ["ollama", "create", "smol"]
        subprocess.run(
            create, cwd=self.folder, env=self.environment, check=True, capture_output=True
        )


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    if not shutil.which("ollama"):
        pytest.skip("put ollama on the PATH")
    from to_gguf import convert

    server = Ollama(tmp_path_factory.mktemp("ollama"))
    convert(fetch(Model(id=SMOLLM)).path(), server.folder / "smol.gguf")
    with (
        (server.folder / "output").open("wb") as output,
        subprocess.Popen(
            ["ollama", "serve"], env=server.environment, stdout=output, stderr=output
        ) as process,
    ):
        try:
            server.wait_until_ready(process)
            server.set_context(CONTEXT)
            yield server
        finally:
            process.terminate()
    shutil.rmtree(server.folder)


@pytest.fixture
def ask(ollama, tmp_path):
    def ask(prompt, document, pairs=1, **settings):
        """Return the replies of each conversation."""
        model = Model(backend="openai", id="smol", base_url=f"{ollama.url}/v1", **settings)
        shard = [(document, gold_pairs(document)[:pairs])]
        transcripts = job(model, prompt, tmp_path, shard).transcripts()
        return [[exchange.reply for exchange in each.exchanges] for each in transcripts]

    return ask


@pytest.fixture
def long_context(ollama):
    yield lambda: ollama.set_context(2 * CONTEXT)
    ollama.set_context(CONTEXT)


def note_for(prompt, tokens):
    """Return a note whose first pair's first prompt has exactly so many tokens."""
    short = note(TEXT + " The wound was clean and dry at each visit." * 30 + " It is")
    message = make_strategy(prompt).next_turn(short, gold_pairs(short)[0], []).message
    missing = tokens - FRAME - len(AutoTokenizer.from_pretrained(SMOLLM).tokenize(message))
    return replace(short, text=short.text + " dry" * missing)


def interrupt_after(turns, ask, document, monkeypatch):
    """Run a job that loses its server after so many turns."""
    reply = OpenAIBackend.reply

    def until_then(backend, conversation, *more):
        if len(conversation) > 2 * turns:
            raise TemporaryError("The server is gone.")
        return reply(backend, conversation, *more)

    with monkeypatch.context() as patch, pytest.raises(TemporaryError):
        patch.setattr(OpenAIBackend, "reply", until_then)
        ask(COT, document)


def as_before(patch):
    patch.setattr(journal, "FORMAT", 5)
    patch.setattr(TruncationDetector, "was_truncated", lambda *_: False)


@pytest.mark.parametrize("tells_its_context", [True, False])
def test_a_resumed_job_stores_no_answer_that_was_given_without_the_note(
    ask, tmp_path, monkeypatch, tells_its_context
):
    if not tells_its_context:
        monkeypatch.setattr(Client, "_ollamas_context", lambda *_: None)
    document = note_for(COT, CONTEXT - 40)
    interrupt_after(2, ask, document, monkeypatch)
    (replies,) = ask(COT, document)
    assert [reply.failure for reply in replies] == [None, None, "prompt_too_long"]
    assert replies[0].prompt_tokens == CONTEXT - 40
    assert sum(len(path.read_text().splitlines()) for path in tmp_path.glob("*/*/*.jsonl")) == 2


def test_stored_answers_without_the_note_are_asked_again_and_no_others(
    ask, monkeypatch, long_context
):
    document = note_for(COT, CONTEXT - 40)
    with monkeypatch.context() as patch:
        as_before(patch)
        (stored,) = ask(COT, document)
    assert [reply.prompt_tokens > CONTEXT / 2 for reply in stored] == [True] * 2 + [False] * 4
    assert ask(COT, document)[0][-1].failure == "prompt_too_long"
    long_context()
    (replies,) = ask(COT, document)
    assert replies[:2] == stored[:2]
    assert [reply.prompt_tokens > CONTEXT for reply in replies] == [False] * 2 + [True] * 4
    assert ask(COT, document) == [replies]


@pytest.mark.parametrize("known", ["context", "tokenizer"])
@pytest.mark.parametrize(("excess", "failure"), [(-1, None), (3, "prompt_too_long")])
def test_a_truncation_of_a_few_tokens_is_noticed(ask, monkeypatch, known, excess, failure):
    if known == "tokenizer":
        monkeypatch.setattr(Client, "_ollamas_context", lambda *_: None)
    tokenizer = SMOLLM if known == "tokenizer" else None
    ((reply,),) = ask(CHOICE, note_for(CHOICE, CONTEXT + excess), tokenizer=tokenizer)
    assert (reply.failure, reply.prompt_tokens) == (failure, 0 if failure else CONTEXT + excess)


def test_a_stored_small_truncation_is_found_with_the_tokenizer(ask, monkeypatch):
    document = note_for(CHOICE, CONTEXT + 15)
    with monkeypatch.context() as patch:
        as_before(patch)
        assert ask(CHOICE, document)[0][0].prompt_tokens == CONTEXT
    assert ask(CHOICE, document, tokenizer=SMOLLM)[0][0].failure == "prompt_too_long"


@pytest.mark.parametrize(("length", "failure"), [(3, None), (4, "prompt_too_long")])
def test_a_reply_that_pushes_the_note_out_of_the_context_is_not_kept(ask, length, failure):
    prompt = Prompt(strategy="batchqa", order="fixed", max_new_tokens=length)
    ((reply,),) = ask(prompt, note_for(prompt, CONTEXT - 2), provider="ollama")
    assert (reply.failure, reply.reply_tokens) == (failure, 0 if failure else length)


def test_the_length_limit_holds_from_the_first_request(ask, monkeypatch):
    post, lengths = Client._post, []

    def counting(*arguments):
        completion = post(*arguments)
        lengths.append(completion.reply.reply_tokens)
        return completion

    monkeypatch.setattr(Client, "_post", counting)
    replies = ask(Prompt(strategy="batchqa", max_new_tokens=8), note(), 3, provider="ollama")
    assert (lengths, {reply.stop for (reply,) in replies}) == ([8] * 3, {"length"})
