"""A loopback server of the Chat Completions API, with a fixed latency and faults on demand."""

import json
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from zlib import crc32

Json = dict[str, Any]


@dataclass
class Response:
    body: Json | list[Json] | bytes | None
    """None drops the connection."""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    delay: float = 0.0


def completion(request: Json, **changes: Any) -> Response:
    """Yes or No, as the messages decide. `changes` replace fields of the choice."""
    asked = json.dumps(request["messages"]).encode()
    word, other = ("Yes", "No") if crc32(asked) % 3 else ("No", "Yes")
    top = [{"token": word, "logprob": -0.2}, {"token": other, "logprob": -2.0}]
    logprobs = {"content": [top[0] | {"top_logprobs": top}]} if request.get("logprobs") else None
    choice = {"message": {"content": word}, "finish_reason": "stop", "logprobs": logprobs}
    usage = {"prompt_tokens": len(asked) // 4, "completion_tokens": 1}
    return Response({"model": "fake-1", "choices": [choice | changes], "usage": usage})


class FakeServer(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, latency: float = 0.0, handler: type["Handler"] | None = None) -> None:
        super().__init__(("127.0.0.1", 0), handler or Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.latency = latency
        self.fault: Callable[[int, Json], Response | None] = lambda number, request: None
        self.requests: list[Json] = []
        self.keys: set[str | None] = set()
        self.busy = self.most_busy = 0
        self.lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A client that gave up has closed its end."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: FakeServer

    def do_POST(self) -> None:
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            response = server.fault(len(server.requests), request) or completion(request)
            server.requests.append(request)
            server.keys.add(self.headers["Authorization"])
            server.busy += 1
            server.most_busy = max(server.most_busy, server.busy)
        time.sleep(server.latency + response.delay)
        with server.lock:
            server.busy -= 1
        self.send(response)

    def send(self, response: Response) -> None:
        if response.body is None:
            self.close_connection = True
            return
        body = response.body
        if not isinstance(body, bytes):
            body = json.dumps(body).encode()
        self.send_response(response.status)
        for name, value in {"Content-Type": "application/json", **response.headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Silent."""
