"""The methods that are timed. Each runs in its own process, to measure its own peak memory."""

import argparse
import multiprocessing
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from math import inf
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
import transformers
from authors import AuthorsBackend
from work import clock

from tempre.backends import Backend, open_server
from tempre.backends.interface import Conversation, Reply
from tempre.backends.transformers.backend import TransformersBackend
from tempre.backends.transformers.pretrained import load_pretrained
from tempre.backends.weights import fetch
from tempre.config import Model, Prompt
from tempre.core.documents import Document, Mention, Pair
from tempre.zeroshot.dialogue import Dialogue
from tempre.zeroshot.journal import Journal
from tempre.zeroshot.runner import ask_documents, ask_server
from tempre.zeroshot.strategies import make_strategy


@dataclass(frozen=True)
class Setup:
    model: Model
    threads: int
    is_random: bool = False
    """Whether only the model's config is read. Random weights cost as much as trained ones."""
    gguf: Path | None = None
    slots: int = 8
    server: str = "llama-server"
    """The program with further arguments, or for vLLM only the arguments."""

    def tokenizer(self) -> Any:
        return transformers.AutoTokenizer.from_pretrained(self.model.id)

    def config(self) -> Any:
        return transformers.AutoConfig.from_pretrained(self.model.id)

    def load(self) -> tuple[Any, Any]:
        if not self.is_random:
            return load_pretrained(self.model, fetch(self.model))
        torch.manual_seed(0)
        with torch.device(str(self.model.device_map)):
            kind = transformers.AutoModelForCausalLM
            model = kind.from_config(self.config(), dtype=self.model.dtype)
        tokenizer = self.tokenizer()
        # It must write only tokens that the tokenizer knows, since later turns read them again.
        model.get_output_embeddings().weight.data[len(tokenizer) :] = 0
        return model.eval(), tokenizer


def add_setup(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--dtype", choices=["float32", "bfloat16", "float16"], default="float32")
    parser.add_argument("--threads", type=int, default=2)


def read_setup(options: argparse.Namespace) -> Setup:
    model = Model(id=options.model, dtype=options.dtype, device_map=options.device)
    return Setup(model, options.threads)


@dataclass(frozen=True)
class Outcome:
    seconds: float
    tokens: int
    peak: int | None
    """Bytes since the process began, on the device that computes."""
    replies: list[dict[Conversation, Reply]]
    """For each pair."""
    note_seconds: float = 0.0
    note_tokens: int = 0
    """What the note took beyond that, where it is computed beforehand."""


Method = Callable[[Prompt, Document, Sequence[Pair]], Outcome]


@contextmanager
def started(name: str, setup: Setup) -> Iterator[Method]:
    """Loaded, and warmed up on another text."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs, name, setup))
    process.start()
    theirs.close()

    def method(prompt: Prompt, note: Document, pairs: Sequence[Pair]) -> Outcome:
        ours.send((prompt, note, pairs))
        outcome: Outcome = ours.recv()
        return outcome

    try:
        mentions = Mention(0, 4, "rain", "event"), Mention(10, 13, "sun", "event")
        note = Document("warm-up", "Rain then sun.", mentions, ())
        method(Prompt(strategy="batchqa", answers="score"), note, [Pair(*mentions, frozenset())])
        yield method
    finally:
        ours.close()
        process.join()


def _serve(pipe: Connection, name: str, setup: Setup) -> None:
    torch.set_num_threads(setup.threads)
    transformers.logging.disable_progress_bar()
    with ExitStack() as stack:
        serve = {"llama.cpp": _llama_cpp, "vLLM": _vllm}.get(name.partition(",")[0])
        method = serve(setup, stack) if serve else _in_torch(name, setup)
        while True:
            try:
                task = pipe.recv()
            except EOFError:
                return
            pipe.send(method(*task))


def _in_torch(name: str, setup: Setup) -> Method:
    model, tokenizer = setup.load()
    # As in tempre. cuDNN plans its attention anew for each length, which would slow the peers.
    torch.backends.cuda.enable_cudnn_sdp(False)
    backend: Backend
    if name == "tempre":
        backend = TransformersBackend(model, tokenizer, setup.model)
        backend.selection.due = inf  # A job checks once, as it loads once. Neither is timed.
        if (path := backend.engine.name) != "tree":
            print(f"tempre runs on the {path} path.")
    elif name == "harness":
        from harness import HarnessBackend

        backend = HarnessBackend(model, tokenizer)
    else:
        backend = AuthorsBackend(model, tokenizer)
    fed: list[int] = []
    model.get_input_embeddings().register_forward_pre_hook(
        lambda _, ids: fed.append(ids[0].numel())
    )

    def method(prompt: Prompt, note: Document, pairs: Sequence[Pair]) -> Outcome:
        strategy = make_strategy(prompt)
        fed.clear()
        with TemporaryDirectory() as folder:
            journal = Journal(Path(folder), {}, strategy.decoding, note.text)
            began = clock()
            (dialogues,) = ask_documents([(note, pairs, journal)], strategy, lambda: backend)
            seconds = clock() - began
        peak = torch.cuda.max_memory_allocated() or _peak("self")
        return Outcome(seconds, sum(fed), peak, [*map(_by_request, dialogues)])

    return method


def _llama_cpp(setup: Setup, stack: ExitStack) -> Method:
    from llama_cpp_server import LlamaCpp

    folder = Path(stack.enter_context(TemporaryDirectory()))
    weights = setup.gguf
    if not weights:
        from to_gguf import convert

        weights = convert(fetch(setup.model).path(), folder / "model.gguf", setup.model.dtype)
    server = f"{setup.server} -ngl {0 if setup.model.device_map == 'cpu' else 999}"
    llama = LlamaCpp(stack, folder, weights, setup.threads, setup.slots, server)

    def method(prompt: Prompt, note: Document, pairs: Sequence[Pair]) -> Outcome:
        strategy = make_strategy(prompt)
        dialogues = [Dialogue(strategy, note, pair) for pair in pairs]
        began = clock()
        note_tokens = llama.share(strategy.shared(note))
        note_seconds = clock() - began
        tokens = llama.finish(dialogues, strategy.decoding)
        seconds = clock() - began - note_seconds
        peak = _peak(llama.server.process.pid) if setup.model.device_map == "cpu" else None
        replies = [*map(_by_request, dialogues)]
        return Outcome(seconds, tokens, peak, replies, note_seconds, note_tokens)

    return method


def _vllm(setup: Setup, stack: ExitStack) -> Method:
    """Ask vLLM as tempre's own jobs do, which was the fastest way that we found."""
    folder = Path(stack.enter_context(TemporaryDirectory()))
    settings = setup.model.model_dump(include={"id", "dtype"})
    settings |= {"gpus": int(setup.model.device_map != "cpu"), "concurrency": 64}
    model = Model.model_validate(settings | {"backend": "vllm", "tuning": setup.server})
    files = folder / "spending", folder / "output", folder
    server = stack.enter_context(open_server(model, fetch(model), setup.threads, *files))

    def method(prompt: Prompt, note: Document, pairs: Sequence[Pair]) -> Outcome:
        strategy = make_strategy(prompt)
        journal = Journal(folder, {}, strategy.decoding, note.text)
        dialogues = [Dialogue(strategy, note, pair) for pair in pairs]
        server.resume()
        began = clock()
        ask_server([(dialogue, journal) for dialogue in dialogues], server)
        seconds, replies = clock() - began, [*map(_by_request, dialogues)]
        made = {asked: reply for each in replies for asked, reply in each.items()}.values()
        tokens = sum(r.prompt_tokens - r.cached_tokens + r.reply_tokens - 1 for r in made)
        return Outcome(seconds, tokens, None, replies)

    return method


def _by_request(dialogue: Dialogue) -> dict[Conversation, Reply]:
    replies = [exchange.reply for exchange in dialogue.exchanges]
    if any(reply.stop in ("failed", "context") for reply in replies):
        raise RuntimeError("a request failed or filled the context, so its time means nothing")
    texts = [reply.text for reply in replies]
    return {dialogue.conversation(texts[:n]) or (): reply for n, reply in enumerate(replies)}


def _peak(process: int | str) -> int:
    status = Path(f"/proc/{process}/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+) kB", status)[0]) * 1024
