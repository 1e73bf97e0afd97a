"""A model's `command` that notes each request in a file. Its first start stops answering.

python stalling_server.py PORT FILE REPLIES
"""

import json
import sys
import threading
from http.server import ThreadingHTTPServer
from pathlib import Path

from fake_server import FakeServer, Handler, Response, completion

port, file, replies = int(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3])
is_first_start, writing = not file.exists(), threading.Lock()
turns = threading.Semaphore(replies)


class Stalling(Handler):
    def do_GET(self):
        self.send(Response({}))

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with writing, file.open("a") as requests:
            print(json.dumps(request["messages"]), file=requests)
        if is_first_start:
            turns.acquire()
        self.send(completion(request))


class Server(ThreadingHTTPServer):
    # With the default of 5, a busy machine resets some of the connections that a job opens at once.
    request_queue_size = FakeServer.request_queue_size


Server(("127.0.0.1", port), Stalling).serve_forever()
