"""Putting the invented note to one model, by the same code as a run but without its journal."""

import resource
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

from tempre.backends import open_backend, open_server
from tempre.backends.gpus import visible_gpus
from tempre.backends.interface import TOO_LONG, Generate, Inspectable
from tempre.backends.openai.providers import check_batch
from tempre.backends.openai.spending import ledger, only_spender
from tempre.backends.weights import Weights
from tempre.config import Model, Prompt
from tempre.core.documents import Document, Pair
from tempre.errors import TempreError
from tempre.pairs.gold import gold_pairs
from tempre.zeroshot.check.results import ModelResult, PromptResult, settings_digest
from tempre.zeroshot.check.speed import invented_inputs, invented_notes, measure
from tempre.zeroshot.dialogue import Dialogue, dialogues_about
from tempre.zeroshot.first_replies import fault_of, summarise, unused_budget
from tempre.zeroshot.job_records import describe_job
from tempre.zeroshot.journal import Journal
from tempre.zeroshot.replies import Exchange
from tempre.zeroshot.reply_reading import are_answered, read_exchange, read_listing
from tempre.zeroshot.runner import ask_documents, ask_server
from tempre.zeroshot.shards import Shard
from tempre.zeroshot.strategies import Strategy, make_strategy
from tempre.zeroshot.yes_no_answers import Answer

PAIRS = 4
PAIRS_ON_A_GPU = 64
"""This is about as many generated replies as one batch holds."""
MINUTES_FOR_TIMING = 40
"""The time for all prompts together, so that a check ends within its time limit."""

Ask = Callable[[Strategy, Shard], list[Dialogue]]


@dataclass
class Check:
    """The check of one model, which tries each of its prompts on an invented note."""

    name: str
    model: Model
    weights: Weights
    prompts: Mapping[str, Prompt]
    journals: Path
    """The journal's folder, which is needed only because a check counts toward `max_cost`."""
    threads: int
    server_output: Path
    base: Path
    mem_mb: int
    """The memory that the model's jobs ask a cluster for."""

    def run(self) -> ModelResult:
        """Load the model, try all prompts, and return the results, warnings and faults."""
        self._result = result = ModelResult(model=self.name)
        try:
            began = time.monotonic()
            with self._served() if self.model.is_served else self._in_job() as ask:
                result.start_seconds = time.monotonic() - began
                for name, prompt in self.prompts.items():
                    self._try_prompt(name, prompt, ask)
                began = time.monotonic()
            result.start_seconds += time.monotonic() - began
        except TempreError as error:
            result.faults.append(str(error))
        job = describe_job(self.model, self.threads)
        result.packages, result.hardware = job["packages"], job["hardware"]
        self._judge_resources()
        return result

    @contextmanager
    def _in_job(self) -> Iterator[Ask]:
        """Load the model in this process, and yield a function that asks it about notes."""
        backend = open_backend(self.model, self.weights, self.threads)
        # The first pass is slow, and is compared with a plain one, so it is not timed.
        backend.answer([(f"Warm up.\n{invented_notes()[0].text}",)], Generate(1))

        def ask(strategy: Strategy, work: Shard) -> list[Dialogue]:
            with _with_empty_journals(strategy, work) as notes:
                return [*chain(*ask_documents(notes, strategy, lambda: backend))]

        yield ask
        if isinstance(backend, Inspectable):
            self._result.inspection = backend.inspect()

    @contextmanager
    def _served(self) -> Iterator[Ask]:
        """Connect to the model's server, and yield a function that asks it about notes."""
        spent = ledger(self.journals, self.name)
        files = spent, self.server_output, self.base
        with ExitStack() as stack:
            if not self.model.has_weights:
                stack.enter_context(only_spender(spent))
            if self.model.batch:
                self._check_batch_api()
            server = stack.enter_context(
                open_server(self.model, self.weights, self.threads, *files)
            )

            def ask(strategy: Strategy, work: Shard) -> list[Dialogue]:
                with _with_empty_journals(strategy, work) as notes:
                    waiting = [
                        (dialogue, journal)
                        for note, pairs, journal in notes
                        for dialogue in dialogues_about(note, pairs, strategy)
                    ]
                    try:
                        ask_server(waiting, server)
                    finally:
                        server.resume()
                return [dialogue for dialogue, _ in waiting]

            yield ask

    def _check_batch_api(self) -> None:
        """Make sure that the provider's batch API accepts the key.

        The prompts are then tried directly, since a batch can take a day.
        """
        from tempre.backends.openai.batch_api import BatchApi  # It loads the client.

        check_batch(self.model)
        with closing(BatchApi(self.model)) as api:
            api.check()

    def _try_prompt(self, name: str, prompt: Prompt, ask: Ask) -> None:
        """Ask one prompt about the invented note, judge its replies, and time it."""
        prompt_inputs = invented_inputs(prompt, self.base)
        strategy = make_strategy(prompt, prompt_inputs, self.model)
        try:
            exchanges, seconds = self._ask_longest_note(name, strategy, ask)
        except TempreError as error:
            self._result.faults.append(f"{name}: {error}")
            return
        replies = [exchange.reply for exchange in exchanges]
        faults = [_fault(exchange, strategy) for exchange in exchanges]
        sample = exchanges[-1]
        self._result.served_as = sample.reply.served_as or self._result.served_as
        self._result.prompts.append(
            PromptResult(
                prompt=name,
                replies=len(replies),
                useful=faults.count(None),
                seconds=seconds,
                prompt_tokens=sum(reply.prompt_tokens for reply in replies),
                reply_tokens=sum(reply.reply_tokens for reply in replies),
                thinking_tokens=sum(reply.thinking_tokens or 0 for reply in replies),
                cached_tokens=sum(reply.cached_tokens for reply in replies),
                sample=sample.reply.text,
                read_as=_read_as(sample, strategy),
                settings=settings_digest(self.model, prompt),
            )
        )
        self._judge_replies(name, faults)
        if complaint := unused_budget(self.model, [exchanges]):
            self._result.warnings.append(f"{name}: {complaint}")
        if not any(faults):
            self._warn_of_unparsed(name, exchanges, strategy)
        if self.model.has_weights and not self._result.faults:
            first_note = 10_000 * len(self._result.prompts)  # No note of another prompt is cached.
            allowed = 60 * min(self.model.runtime / 2, MINUTES_FOR_TIMING) / len(self.prompts)
            timings = measure(partial(ask, strategy), first_note, allowed, self._pairs_at_once())
            self._result.prompts[-1].timings = list(timings)

    def _pairs_at_once(self) -> int:
        """Return how many pairs the model may answer in the time of one."""
        if self.model.is_served:
            return self.model.requests_at_once
        return PAIRS_ON_A_GPU if self.model.gpus and visible_gpus() else 1

    def _ask_longest_note(
        self, name: str, strategy: Strategy, ask: Ask
    ) -> tuple[list[Exchange], float]:
        """Return the exchanges about the longest invented note that fits, and their seconds."""
        for note in invented_notes():
            began = time.monotonic()
            dialogues = ask(strategy, [(note, gold_pairs(note)[:PAIRS])])
            exchanges = [exchange for dialogue in dialogues for exchange in dialogue.exchanges]
            seconds = time.monotonic() - began
            self._result.note_characters = len(note.text)
            if not any(exchange.reply.failure == TOO_LONG for exchange in exchanges):
                break
            self._result.warnings.append(
                f"{name}: a note of {len(note.text):,} characters is too long for the context, "
                "and the pairs of such a note fail"
            )
        return exchanges, seconds

    def _judge_replies(self, name: str, faults: Sequence[str | None]) -> None:
        """Record a fault if no reply to a prompt can be used, or a warning if some cannot."""
        counts = Counter(filter(None, faults))
        if not counts:
            return
        listed, cure = summarise(counts)
        message = f"{name}: of {len(faults)} replies, {listed}"
        if cure:
            message += f": {cure}"
        is_accepted = not self.model.stop_early and cure is not None
        is_wasted = all(faults) and not is_accepted
        if is_wasted:
            self._result.faults.append(message)
        else:
            self._result.warnings.append(message)

    def _warn_of_unparsed(self, name: str, exchanges: list[Exchange], strategy: Strategy) -> None:
        """Add a warning to the result if any answer in these replies cannot be read."""
        answers = []
        for exchange in exchanges:
            answers += are_answered(exchange, strategy.reasoning)
        effect = "are asked for again" if exchanges[0].listing else "lowers recall"
        if unparsed := answers.count(False):
            self._result.warnings.append(
                f"{name}: {unparsed} of {len(answers)} answers are unparsed, which {effect}"
            )

    def _judge_resources(self) -> None:
        """Record the memory and GPUs that the model used, and warn where the config differs.

        A cluster job that cannot use its GPUs has failed to load already.
        """
        result, model = self._result, self.model
        if not model.has_weights:
            return
        usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        result.peak_memory_mb = sum(usage.ru_maxrss for usage in usages) // 1024
        if result.peak_memory_mb > self.mem_mb:
            # Weights that are mapped from disk count here, though a cluster can drop them.
            result.warnings.append(
                f"it took {result.peak_memory_mb:,} MB, but its 'mem_mb' is {self.mem_mb:,}; "
                "raise that"
            )
        if not (inspection := result.inspection):
            result.gpus = model.gpus if visible_gpus() else 0
            return
        if inspection.device != "cpu":
            result.gpus = model.gpus
        elif model.gpus:
            result.warnings.append("it asks for a GPU, but torch finds none and runs it on the CPU")
        if inspection.path.startswith("plain"):
            result.warnings.append(
                "no fast path agrees with this model's plain forward pass, so each prompt "
                "computes its note again and a run will be slow"
            )


@contextmanager
def _with_empty_journals(
    strategy: Strategy, work: Shard
) -> Iterator[list[tuple[Document, list[Pair], Journal]]]:
    """Yield each note and its pairs with a temporary journal, so that no reply is reused."""
    with tempfile.TemporaryDirectory() as folder:
        journal = partial(Journal, Path(folder), {}, strategy.decoding)
        yield [(note, pairs, journal(note.text)) for note, pairs in work]


def _read_as(exchange: Exchange, strategy: Strategy) -> dict[str, str]:
    """Return the answer that the parser reads in a reply, for each question or line."""
    if exchange.listing:
        lines = read_listing(exchange, strategy.reasoning)
        return {asked: str(lines.get(asked, Answer.UNPARSED)) for asked in exchange.listing.asked}
    return {
        question: answer if probability is None else f"{answer} ({probability:.2f})"
        for question, (answer, probability) in read_exchange(exchange, strategy.reasoning).items()
    }


def _fault(exchange: Exchange, strategy: Strategy) -> str | None:
    """Return why a reply is of no use, or None if it can be read."""
    reply = exchange.reply
    if reply.stop in ("failed", "refused"):
        return f"failed ({reply.failure})" if reply.failure else reply.stop
    return fault_of(exchange, strategy.reasoning)
