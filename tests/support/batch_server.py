"""OpenAI's Files and Batch APIs on loopback, written from their specification, with faults."""

import json
from email import message_from_bytes
from itertools import count
from urllib.parse import parse_qs, urlsplit

from fake_server import FakeServer, Handler, Response, completion

ENDPOINT = "/v1/chat/completions"
PAGE = 2
"""So that a client must follow the pages of a list."""


def problem(status, code=None, **fields):
    return Response({"error": {"message": "It failed.", "code": code} | fields}, status)


class BatchServer(FakeServer):
    """`requests` holds the direct requests, and `batched` those that ran in a batch."""

    def __init__(self):
        super().__init__(handler=_Handler)
        self.files, self.batches, self.batched, self.calls = {}, {}, [], []
        self.is_paused = False
        self.queue_limit = self.runs_at_most = 50_000
        self.ends_early_as = "expired"
        self.before = self.after = lambda call: None
        """A response from `before` takes a call's place. One from `after` hides its outcome."""
        self._numbers, self._inputs = count(), {}

    def route(self, method, url, headers, content):
        parts = urlsplit(url).path.strip("/").split("/")[1:]
        call = " ".join([method, parts[0], *["one"] * (len(parts) > 1), *parts[2:]])
        self.calls.append(call)
        if early := self.before(call):
            return early
        known = self.files if parts[0] == "files" else self.batches
        if len(parts) > 1 and parts[1] not in known:
            return problem(404)
        match call:
            case "POST files":
                response = self._upload(headers, content)
            case "POST batches":
                response = self._create(json.loads(content))
            case "GET files" | "GET batches":
                response = self._list(known, parse_qs(urlsplit(url).query))
            case "GET batches one":
                response = Response(self._advance(known[parts[1]]))
            case "GET files one content":
                response = Response(known[parts[1]]["content"].encode())
            case "DELETE files one":
                response = Response({"id": known.pop(parts[1])["id"], "deleted": True})
        return self.after(call) or response

    def _upload(self, headers, content):
        form = message_from_bytes(f"Content-Type: {headers['Content-Type']}\n\n".encode() + content)
        parts = {p.get_param("name", header="content-disposition"): p for p in form.get_payload()}
        name = parts["file"].get_filename()
        if parts["purpose"].get_payload() != "batch" or not name.endswith(".jsonl"):
            return problem(400)
        return Response(self._store(name, "batch", parts["file"].get_payload()))

    def _store(self, name, purpose, content):
        id = f"file-{next(self._numbers)}"
        self.files[id] = {"id": id, "filename": name, "purpose": purpose, "content": content}
        return self.files[id]

    def _create(self, asked):
        if (asked["endpoint"], asked["completion_window"]) != (ENDPOINT, "24h"):
            return problem(400)
        id = f"batch_{next(self._numbers)}"
        lines = self.files[asked["input_file_id"]]["content"].splitlines()
        self._inputs[id] = [json.loads(line) for line in lines]
        self.batches[id] = asked | {"id": id, "object": "batch", "status": "validating"}
        return Response(self.batches[id])

    def _list(self, known, query):
        items = [*reversed(known.values())]
        ids = [each["id"] for each in items]
        start = ids.index(query["after"][0]) + 1 if "after" in query else 0
        page = items[start : start + PAGE]
        return Response({"object": "list", "data": page, "has_more": start + PAGE < len(items)})

    def _advance(self, batch):
        lines = self._inputs[batch["id"]]
        if batch["status"] == "validating":
            batch["status"] = "in_progress"
            if code := self._invalid(lines):
                batch |= {"status": "failed", "errors": {"data": [{"code": code}]}}
        elif batch["status"] == "in_progress" and not self.is_paused:
            self._run(batch, lines)
        return batch

    def _invalid(self, lines):
        if len({line["custom_id"] for line in lines}) < len(lines):
            return "duplicate_custom_id"
        if not lines or any((line["method"], line["url"]) != ("POST", ENDPOINT) for line in lines):
            return "invalid_request"
        return "token_limit_exceeded" if len(lines) > self.queue_limit else None

    def _run(self, batch, lines):
        files = {"output_file_id": [], "error_file_id": []}
        for number, line in enumerate(lines):
            outcome = {"response": None, "error": {"code": f"batch_{self.ends_early_as}"}}
            file = "error_file_id"
            if number < self.runs_at_most:
                body = line["body"]
                response = self.fault(len(self.batched), body) or completion(body)
                self.batched.append(body)
                outcome = {"response": {"status_code": response.status, "body": response.body}}
                outcome["error"] = None
                file = "output_file_id" if response.status == 200 else file
            files[file].insert(0, json.dumps({"custom_id": line["custom_id"]} | outcome) + "\n")
        for field, results in files.items():
            stored = results and self._store("output.jsonl", "batch_output", "".join(results))
            batch[field] = stored["id"] if stored else None
        batch["status"] = self.ends_early_as if len(lines) > self.runs_at_most else "completed"


class _Handler(Handler):
    def do_POST(self):
        if self.path == ENDPOINT:
            super().do_POST()
        else:
            self.do_GET()

    def do_GET(self):
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with self.server.lock:
            self.server.keys.add(self.headers["Authorization"])
            response = self.server.route(self.command, self.path, self.headers, content)
        self.send(response)

    do_DELETE = do_GET
