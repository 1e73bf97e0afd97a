"""Keeping a server busy: each thread takes the next conversation and sees it through.

They start in the order of their notes, so a server's prefix cache holds few notes at a time, and
no thread waits for the end of a note or of a round.
"""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from weakref import WeakValueDictionary

from tempre.backends.backend_interface import Conversation, Reply, Server, Stopped
from tempre.zeroshot.dialogue import Dialogue
from tempre.zeroshot.journal import Journal


def ask_server(
    waiting: Sequence[tuple[Dialogue, Journal]],
    server: Server,
    progress: Callable[[int, bool], None] = lambda pairs, asked: None,
    before_request: Callable[[], None] = lambda: None,
    before_storing: Callable[[Reply], None] = lambda reply: None,
) -> None:
    """Finish all waiting conversations with a server, from many threads.

    However it ends, the replies that were under way are in the journal.
    """
    asking: WeakValueDictionary[Conversation, threading.Semaphore] = WeakValueDictionary()
    guard = threading.Lock()

    def finish(dialogue: Dialogue, journal: Journal) -> None:
        """Ask turn after turn of one conversation, until it is over."""
        while asked := dialogue.pending():
            with guard:
                turn = asking.setdefault(asked, threading.Semaphore())
            # Pairs whose mentions read the same can ask the same, which is paid for once.
            with turn:
                if not (reply := journal.get(asked)):
                    before_request()
                    reply = server.reply(asked, journal.decoding, dialogue.prefix(asked))
                    before_storing(reply)
                    reply = journal.add({asked: reply})[asked]
            dialogue.record(reply)

    def work(task: tuple[Dialogue, Journal]) -> int:
        """Finish one conversation, and return its number of pairs, or 0 if the job is stopping."""
        with suppress(Stopped):
            try:
                finish(*task)
            except BaseException:
                server.stop()
                raise
            return len(task[0].pairs)
        return 0

    # The spare threads render prompts and write the journal while every slot is in use.
    with ThreadPoolExecutor(server.concurrency + server.concurrency // 4) as pool:
        try:
            for finished in pool.map(work, waiting):
                if finished:
                    progress(finished, True)
        finally:
            server.stop()
            pool.shutdown(cancel_futures=True)
