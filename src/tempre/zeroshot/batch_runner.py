"""Asking through a batch API: each batch holds the next turn of every open conversation."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice

from tempre.backends.interface import Reply
from tempre.backends.openai.batch_records import Address
from tempre.backends.openai.batches import Batches, Question
from tempre.backends.openai.errors import ADVICE, DUE_TO_THE_NOTE
from tempre.config import Model
from tempre.zeroshot.dialogue import Dialogue, count_pairs
from tempre.zeroshot.first_replies import FIRST_REPLIES, FirstReplies
from tempre.zeroshot.journal import Journal

LARGE_JOB = 1000
"""A job with more pairs keeps its batches small until it has a reply that can be read."""

Waiting = Sequence[tuple[Dialogue, Journal]]


def ask_in_batches(
    waiting: Waiting,
    batches: Batches,
    model: Model,
    first_replies: FirstReplies,
    progress: Callable[[int, bool], None],
) -> None:
    """Finish all waiting conversations through a batch API, with one batch for each turn."""
    tries = Counter[Address]()
    is_large = count_pairs(dialogue for dialogue, _ in waiting) > LARGE_JOB
    small_batch = FIRST_REPLIES
    while waiting:
        most = None
        if model.stop_early and not first_replies.any_was_useful:
            first_replies.stop_if_hopeless()
            most, small_batch = small_batch if is_large else None, 2 * small_batch
        failures = batches.ask(islice(_questions(waiting), most))
        tries.update(failures.keys())
        given_up = {
            address: failure
            for address, failure in failures.items()
            if failure in (*DUE_TO_THE_NOTE, *ADVICE) or tries[address] > model.retries
        }
        for journal in {journal for _, journal in waiting}:
            journal.read_new_files()
        before = count_pairs(dialogue for dialogue, _ in waiting)
        waiting = [each for each in waiting if _goes_on(*each, given_up)]
        if finished := before - count_pairs(dialogue for dialogue, _ in waiting):
            progress(finished, True)


def _questions(waiting: Waiting) -> Iterator[Question]:
    """Yield the next request of each waiting conversation, without repeats.

    Pairs whose mentions read the same can ask the same, which is paid for once.
    """
    seen = set()
    for dialogue, journal in waiting:
        conversation = dialogue.pending()
        if conversation and (address := journal.address(conversation)) not in seen:
            seen.add(address)
            yield Question(address, conversation, journal.decoding, dialogue.prefix(conversation))


def _goes_on(dialogue: Dialogue, journal: Journal, given_up: Mapping[Address, str]) -> bool:
    """Advance a conversation by the journal's replies, and tell whether it needs another.

    A request that was given up ends it as failed.
    """
    conversation = dialogue.replay(journal)
    if conversation and (failure := given_up.get(journal.address(conversation))):
        dialogue.record(Reply("", "failed", failure=failure))
        return False
    return conversation is not None
