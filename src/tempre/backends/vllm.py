"""A server that lives as long as its job: vLLM, or any other that `command` starts."""

import logging
import os
import re
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex
from textwrap import indent

import httpx2

from tempre.backends import gpus
from tempre.backends.hosts import Endpoint
from tempre.backends.interface import TOO_LONG, Conversation, Decoding, Reply
from tempre.backends.openai.backend import OpenAIBackend
from tempre.backends.openai.client import Client
from tempre.backends.openai.spending import Spending
from tempre.backends.template_dates import DATE, template_for_vllm
from tempre.backends.weights import Weights
from tempre.config import Model
from tempre.errors import TemporaryError, TempreError

log = logging.getLogger(__name__)

HOST = "127.0.0.1"
SECONDS_TO_START, SECONDS_TO_END = 3600, 10
VLLM = (
    "vllm serve {path} --host 127.0.0.1 --port {port} --served-model-name {name} --dtype {dtype} "
    "--tensor-parallel-size {gpus} --enable-prefix-caching --enable-prompt-tokens-details "
    "--max-model-len {context} "
    "--generation-config vllm"  # Or the model's own sampling settings would apply.
)
# `read` returns when the job's end of the pipe closes, as it does even after `kill -9`.
WATCHDOG = 'read -r _; kill -s KILL -- "-$0"'

# What vLLM prints while it starts.
LINE_PREFIX = re.compile(r"^(\(\w+ pid=\d+\) )?(ERROR [\d: -]+\[\S+\] )?", re.MULTILINE)
ERROR_LINE = re.compile(
    r"^(?:vllm: )?[\w.]*(?:[Ee]rror|Exception): .*(?:\n  Value .*)?", re.MULTILINE
)
SHORTENED = re.compile(r"max_model_len: reduced from \d+ to (\d+)")
TRANSIENT_ERRORS = re.compile(
    f"Address already in use|Free memory on device|{gpus.TRANSIENT_ERRORS}"
)
"""Matches start-up errors that are transient or due to the node, and not to the settings."""


@dataclass(frozen=True)
class LocalServer:
    """A local server process, with its address, its API key and the file of its output."""

    process: subprocess.Popen[bytes]
    endpoint: Endpoint
    key: str
    output: Path

    def check(self) -> None:
        """Raise an error if the server's process has ended."""
        if (status := self.process.poll()) is not None:
            raise TemporaryError(f"the server ended with status {status}; see {self.output}")

    def printed(self) -> str:
        """Return the server's output so far, which may quote notes once it has been asked."""
        return self.output.read_text(errors="replace")


class _ShortenedContext(OpenAIBackend):
    """A backend for a vLLM that has shortened the model's context to fit its memory.

    A conversation that does not fit stops the job, since no score may depend on the memory.
    """

    context: int

    def reply(self, conversation: Conversation, decoding: Decoding, prefix: int = 0) -> Reply:
        reply = super().reply(conversation, decoding, prefix)
        if reply.failure == TOO_LONG or reply.stop == "context":
            raise TempreError(
                f"vLLM has memory for only {self.context:,} tokens, and a conversation needs more. "
                f"Give the model more GPUs, or let such pairs fail with 'context: {self.context}'"
            )
        return reply


@contextmanager
def connect(
    model: Model, weights: Weights, threads: int, ledger: Path, output: Path, base: Path
) -> Iterator[OpenAIBackend]:
    """Start a local server for the model, yield a backend that asks it, and stop it afterwards."""
    spending = Spending(ledger, model.max_cost)
    with (
        serve(model, weights.path(), threads, output, base) as own,
        closing(Client(model, own.endpoint, own.key, spending, own.check, base)) as client,
    ):
        if shortened := SHORTENED.search(own.printed()):
            backend = _ShortenedContext(model, served_name(model), client)
            backend.context = int(shortened[1])
            yield backend
        else:
            yield OpenAIBackend(model, served_name(model), client)


def served_name(model: Model) -> str:
    """Return the name under which a local server offers the model: the last part of its id."""
    return Path(model.id).name


def _vllm_command(model: Model) -> list[str]:
    """Return the default `vllm serve` command, with its placeholders still unfilled."""
    words = VLLM.split()
    if not model.gpus:
        # Only whole blocks are cached, and on a CPU they would have 128 tokens.
        words += ["--block-size", "32"]
    if model.chat_template:
        words += ["--chat-template", "{chat_template}"]
    return words


def command(model: Model, **values: object) -> list[str]:
    """Return the command that starts the model's server, with its placeholders filled in.

    Only known names in braces are filled in, so an argument may be JSON.
    """
    words = model.command or _vllm_command(model)
    values |= {
        "name": served_name(model),
        "gpus": max(1, model.gpus),
        "dtype": model.dtype,
        "context": model.context or "auto",  # vLLM would not start if the whole did not fit.
    }
    return [
        re.sub(r"\{(\w+)\}", lambda name: str(values.get(name[1], name[0])), word)
        for word in [os.path.expanduser(words[0]), *words[1:], *model.tuning]  # noqa: PTH111
    ]


@contextmanager
def serve(
    model: Model, weights: Path, threads: int, output: Path, base: Path = Path()
) -> Iterator[LocalServer]:
    """Start the model's server on a free port, yield it once it is ready, and stop it afterwards.

    The command runs in `base`. It can print notes, so its `output` is not among the logs.
    """
    with socket.create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    key = token_hex()  # Other users of the node can reach its loopback address too.
    environment = {"VLLM_API_KEY": key, "LLAMA_API_KEY": key}
    environment |= {"HF_HUB_OFFLINE": "1", "VLLM_NO_USAGE_STATS": "1"}
    environment["VLLM_SYSTEM_START_DATE"] = DATE.date().isoformat()  # gpt-oss uses no template.
    model = model.model_copy(update={"chat_template": template_for_vllm(model, weights)})
    with tempfile.NamedTemporaryFile(suffix=".jinja") as template:
        Path(template.name).write_text(model.chat_template or "", encoding="utf-8")
        words = command(
            model, path=weights, port=port, threads=threads, chat_template=template.name
        )
        with _process_group(words, environment, output, base) as process:
            log.info("Started %s on port %d; its output is in %s", words[0], port, output)
            server = LocalServer(process, Endpoint(f"http://{HOST}:{port}/v1", HOST), key, output)
            _wait_until_ready(server, f"http://{HOST}:{port}/health")
            if model.gpus and "device_config=cpu" in server.printed():
                gpus.report_idle_gpus(
                    "this vLLM runs on the CPU; install its build for CUDA, or set 'gpus: 0'"
                )
            yield server


@contextmanager
def _process_group(
    words: list[str], environment: dict[str, str], output: Path, base: Path
) -> Iterator[subprocess.Popen[bytes]]:
    """Run a command in its own process group, which ends with the block or if the job is killed."""
    try:
        with output.open("wb") as file:
            process = subprocess.Popen(
                words,
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                cwd=base,
                env=os.environ | environment,
                process_group=0,
            )
    except OSError as error:
        raise TempreError(
            f"cannot start '{words[0]}': {error.strerror}; put it on the PATH, name it in "
            "'command', or run with --sdm conda"
        ) from None
    watchdog = ["sh", "-c", WATCHDOG, str(process.pid)]
    with (
        process,
        subprocess.Popen(
            watchdog, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, process_group=0
        ),
    ):
        try:
            yield process
        finally:
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(process.pid, signal.SIGTERM)
                process.wait(SECONDS_TO_END)


def _wait_until_ready(server: LocalServer, url: str) -> None:
    deadline = time.monotonic() + SECONDS_TO_START
    with httpx2.Client(
        trust_env=False, headers={"Authorization": f"Bearer {server.key}"}
    ) as client:
        while server.process.poll() is None and time.monotonic() < deadline:
            with suppress(httpx2.TransportError):
                # With 404, it has no such page but is up.
                if client.get(url).status_code in (200, 404):
                    return
            time.sleep(0.2)
    raise _failure_to_start(server)


def _failure_to_start(server: LocalServer) -> TempreError:
    """Return the error for a server that did not start, with the cause from its output.

    The server has seen no note yet, so its output is safe to show.
    """
    printed, status = LINE_PREFIX.sub("", server.printed()), server.process.poll()
    # When its engine fails, vLLM prints the cause far above its last lines.
    errors = [each for each in ERROR_LINE.findall(printed) if "See root cause above" not in each]
    shown = "\n".join([*dict.fromkeys(errors)][:5] or printed.splitlines()[-10:])
    problem = "the server did not start"
    if status is None:
        problem += f" within {SECONDS_TO_START // 60} minutes"
    elif status == -signal.SIGKILL:
        problem += ", since it was killed, which may mean that 'mem_mb' is too low"
    kind = (
        TemporaryError
        if TRANSIENT_ERRORS.search(shown) or status == -signal.SIGTERM
        else TempreError
    )
    return kind(f"{problem}. From {server.output}:\n{indent(shown, '  ')}")
