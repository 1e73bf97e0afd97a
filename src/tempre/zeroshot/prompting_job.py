"""Asking one prompt about one shard. The model is opened only if the journal lacks a reply."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from tempre.backends import Backend, Server, open_backend, open_server
from tempre.backends.hosts import endpoint
from tempre.backends.interface import TOO_LONG, Decoding
from tempre.backends.openai.batch_records import Owner, open_records
from tempre.backends.openai.errors import is_transient_failure
from tempre.backends.openai.spending import ledger, only_spender
from tempre.backends.server_names import ServedModel, changing_addresses, claim
from tempre.backends.weights import Weights
from tempre.config import Model, Prompt
from tempre.core.documents import scheme_of_corpus
from tempre.errors import TemporaryError, TempreError
from tempre.migrations import known_faults, stable_ids
from tempre.util.digests import digest
from tempre.util.files import locked, make_closed_folder
from tempre.zeroshot.dialogue import count_pairs, dialogues_about
from tempre.zeroshot.first_replies import FirstReplies, unused_budget
from tempre.zeroshot.job_records import Origin
from tempre.zeroshot.journal import Journal, store
from tempre.zeroshot.progress_log import Progress
from tempre.zeroshot.replies import Exchange, Transcript
from tempre.zeroshot.reply_reading import count_failed
from tempre.zeroshot.runner import ask_documents, ask_server
from tempre.zeroshot.shards import Shard
from tempre.zeroshot.strategies import PromptInputs, Strategy, make_strategy

if TYPE_CHECKING:
    from tempre.backends.openai.batches import Batches

log = logging.getLogger(__name__)


class LoadedModel:
    """A model that is loaded, or whose server is started, when the first prompt needs it."""

    def __init__(self, fault: Exception | None = None) -> None:
        self.fault = fault
        """Why it cannot be opened. That is not tried again."""
        self._backend: Backend | None = None
        self._server: Server | None = None
        self._running = ExitStack()

    def backend(self, load: Callable[[], Backend]) -> Backend:
        """Return the model inside the job, and load it at the first call."""
        if self._backend is None:
            with self._opening():
                self._backend = load()
        return self._backend

    def server(self, start: Callable[[], AbstractContextManager[Server]]) -> Server:
        """Return the model's server, ready for requests, and start it at the first call."""
        if self._server is None:
            with self._opening():
                self._server = self._running.enter_context(start())
        else:
            self._server.resume()
        return self._server

    def close(self) -> None:
        """End the server, if there is one."""
        self._server = None
        self._running.close()

    @contextmanager
    def _opening(self) -> Iterator[None]:
        """Remember a failure to open the model, and raise it again at each later try."""
        if self.fault:
            raise self.fault
        try:
            yield
        except Exception as error:
            self.fault = error
            raise


@dataclass
class PromptingJob:
    """The work of asking one model one prompt about the notes of one shard."""

    shard: Shard
    name: str
    model: Model
    weights: Weights
    prompt: Prompt
    journals: Path
    threads: int
    server_output: Path
    base: Path = Path()
    """Where the run's command was typed."""
    prompt_inputs: PromptInputs | None = None
    strategy: Strategy | None = None
    """A strategy to use in place of the one that the prompt names."""
    loaded: LoadedModel | None = None
    """The model, if other prompts share it. Whoever gives it also closes it."""

    def __post_init__(self) -> None:
        scheme = scheme_of_corpus([note for note, _ in self.shard])
        make_closed_folder(self.journals)
        self._strategy = self.strategy or make_strategy(
            self.prompt, self.prompt_inputs, self.model, scheme, stable_ids(self.journals)
        )
        address = None
        if not self.model.has_weights:
            with changing_addresses(self.journals) as known:
                address = claim(self.model, known)
        self._identity = self.weights.identity(self.model, address)
        self._faults = known_faults(self.model, self.weights, self.base)
        self._first_replies = FirstReplies(self._strategy.reasoning)
        self._progress = Progress(sum(len(pairs) for _, pairs in self.shard), self.prompt.samples)
        self._loaded = self.loaded or LoadedModel()
        self._origin = Origin(self.journals, self.model, self.threads)

    def transcripts(self) -> list[Transcript]:
        """Return all finished conversations, and ask the model only for what the journal lacks."""
        with self._alone(), nullcontext() if self.loaded else closing(self._loaded):
            transcripts = self._from_server() if self.model.is_served else self._in_the_job()
        self._progress.finish()
        failures = Counter[str]()
        for transcript in transcripts:
            if failure := transcript.exchanges[-1].reply.failure:
                failures[failure] += count_failed(transcript, self._strategy.reasoning)
        self._judge(+failures)
        answered = [transcript.exchanges for transcript in transcripts]
        if complaint := unused_budget(self.model, answered):
            log.warning(complaint)
        return transcripts

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """Hold a lock against any job that asks the same, so that no reply is paid for twice."""
        identity = self._identity
        locks = self.journals / "locks"
        holder = f"another job is asking '{self.name}'"
        if self.model.has_weights:
            notes = [digest(note.text) for note, _ in self.shard]
            prompt = self.prompt.model_dump(mode="json", exclude={"samples"})
            work = digest([identity, prompt, notes])
            with locked(locks / f"{work[:20]}.lock", holder):
                yield
        else:
            # One name has one ledger, and two names for the same model have one journal.
            with (
                only_spender(ledger(self.journals, self.name)),
                locked(locks / f"{digest(identity)[:20]}.lock", holder),
            ):
                yield

    def _in_the_job(self) -> list[Transcript]:
        """Finish all conversations with a model that is loaded in this process."""
        settings = self.model, self.weights, self.threads

        @cache
        def load() -> Backend:
            opened = self._loaded.backend(partial(open_backend, *settings))
            self._begin()
            return opened

        def backend() -> Backend:
            self._stop_if_hopeless()
            return load()

        journal, decodings = cache(self._journal), self._strategy.decodings
        work = ((n, pairs, journal(n.text, each)) for n, pairs in self.shard for each in decodings)
        answered = ask_documents(
            work, self._strategy, backend, self._progress.advance, self._first_replies.see
        )
        return [
            dialogue.transcript(number % len(decodings))
            for number, dialogues in enumerate(answered)
            for dialogue in dialogues
        ]

    def _from_server(self) -> list[Transcript]:
        """Finish all conversations with a server or an API, directly or in batches."""
        if not self.model.has_weights:
            self._finish_earlier_batches()
        file = self.journals / "served" / f"{digest(self._identity)[:20]}.json"
        served_model = ServedModel(self.name, self.model, file)

        def see(exchange: Exchange) -> None:
            served_model.check(exchange.reply)
            self._first_replies.see(exchange)

        journal = cache(self._journal)
        work = []
        for note, pairs in self.shard:
            for sample, decoding in enumerate(self._strategy.decodings):
                dialogues = dialogues_about(note, pairs, self._strategy, see)
                for dialogue in dialogues:
                    work.append((dialogue, journal(note.text, decoding), sample))
        waiting = [(dialogue, known) for dialogue, known, _ in work if dialogue.replay(known)]
        left = count_pairs(dialogue for dialogue, _ in waiting)
        self._progress.advance(self._progress.total - left, asked=False)
        if waiting and self.model.batch:
            from tempre.zeroshot.batch_runner import ask_in_batches  # It loads the client.

            with self._batches() as batches:
                ask_in_batches(
                    waiting, batches, self.model, self._first_replies, self._progress.advance
                )
        elif waiting:
            self._stop_if_hopeless()
            files = ledger(self.journals, self.name), self.server_output, self.base
            start = partial(open_server, self.model, self.weights, self.threads, *files)
            server = self._loaded.server(start)
            self._begin()
            ask_server(
                waiting, server, self._progress.advance, self._stop_if_hopeless, served_model.check
            )
        return [dialogue.transcript(sample) for dialogue, _, sample in work]

    def _finish_earlier_batches(self) -> None:
        """Collect the batches that earlier jobs left open with this provider.

        That includes other prompts' and happens without `batch` too, as they are paid for and hold
        notes.
        """
        for record in open_records(self.journals):
            if self._owner.may_collect(record.owner):
                with self._batches() as batches:
                    batches.resume(record)

    @contextmanager
    def _batches(self) -> Iterator["Batches"]:
        """Open the provider's batch API, whose replies go into the journal."""
        from tempre.backends.openai.batch_api import BatchApi
        from tempre.backends.openai.batches import Batches

        with closing(BatchApi(self.model)) as api:
            self._begin()
            into_journal = partial(store, self.journals, self._origin)
            yield Batches(api, self.model, self._owner, self.journals, into_journal)

    @property
    def _owner(self) -> Owner:
        """Return what marks an open batch as this model's."""
        return Owner(name=self.name, identity=digest(self._identity), url=endpoint(self.model).url)

    def _journal(self, note: str, decoding: Decoding) -> Journal:
        return Journal(self.journals, self._identity, decoding, note, self._origin, self._faults)

    def _begin(self) -> None:
        """Record the job and start its clocks, once the model is ready."""
        self._origin.begin()
        self._progress.restart_clock()

    def _stop_if_hopeless(self) -> None:
        if self.model.stop_early:
            self._first_replies.stop_if_hopeless()

    def _judge(self, failures: Counter[str]) -> None:
        """Log the failed requests, and raise an error if there are more than `max_failures`.

        A job with faults that may pass fails, so that the next run takes them up.
        """
        if complaint := self._first_replies.complaint:
            log.warning(complaint)
        for failure, count in failures.items():
            log.warning("%d %s failed: %s", count, self._progress.unit, failure)
        unanswered = failures.total() - failures[TOO_LONG]
        passing = sum(count for failure, count in failures.items() if is_transient_failure(failure))
        if unanswered > self.model.max_failures:
            would_stay_failed = unanswered - passing > self.model.max_failures
            raise (TempreError if would_stay_failed else TemporaryError)(
                f"{unanswered} {self._progress.unit} lack a reply; run again to ask only those, or "
                "raise 'max_failures' to count them as failed"
            )
