"""The requests and tokens that one system still needs.

Pairs and requests are counted. Where each pair is asked alone, tokens are scaled up from a sample
of each note's pairs, with replies taken to be a bare Yes or No after the whole thinking budget.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, count, takewhile

from tempre.backends.interface import Choose, Conversation, Decoding, Generate
from tempre.backends.openai.completions import longest_reply
from tempre.backends.openai.constraints import CONSTRAINED_TOKENS, as_json
from tempre.backends.openai.scored_answers import WRITTEN_TOKENS, is_stepwise, tokens_to_write_on
from tempre.config import Model
from tempre.core.documents import Document, Pair
from tempre.pipeline.plan.token_counters import Tokenizer
from tempre.util.digests import digest
from tempre.zeroshot.dialogue import Dialogue, count_pairs, dialogues_about
from tempre.zeroshot.journal import Journal
from tempre.zeroshot.shards import Shard
from tempre.zeroshot.strategies import Strategy
from tempre.zeroshot.strategies.pairwise import PairwiseStrategy
from tempre.zeroshot.strategies.whole_note import REPEATS, WholeNoteStrategy

SAMPLE, LEAST_SAMPLE = 200, 2
"""The number of pairs that are tokenised for an estimate: per dataset, and at least per note."""

JournalOf = Callable[[Decoding, str], Journal | None]


Unfinished = Sequence[Sequence[Dialogue]]
"""The conversations about one note that lack a reply, for each sample of a vote."""


def demand_by_note(
    shards: Sequence[Shard],
    model: Model,
    strategy: Strategy,
    tokenizer: Tokenizer,
    journal_of: JournalOf,
) -> list[list[Counter[str]]]:
    """Estimate for each shard the requests and tokens that each unfinished note still needs."""
    estimate: _PairwiseEstimator | _WholeNoteEstimator
    if isinstance(strategy, WholeNoteStrategy):
        estimate = _WholeNoteEstimator(model, strategy, tokenizer)
    else:
        assert isinstance(strategy, PairwiseStrategy)
        sample = max(LEAST_SAMPLE, SAMPLE // sum(map(len, shards)))
        estimate = _PairwiseEstimator(model, strategy, tokenizer, sample)
    demands: list[list[Counter[str]]] = [[] for _ in shards]
    for shard, of_shard in zip(shards, demands, strict=True):
        for note, pairs in shard:
            unfinished = [*_unfinished(note, pairs, strategy, journal_of)]
            # A pair is cached once it has all its samples.
            if waiting := count_pairs(_distinct(unfinished)):
                of_shard.append(estimate.of(unfinished))
                of_shard[-1].update(waiting=waiting, samples=sum(map(bool, unfinished)))
    return demands


def total_demand(
    shards: Sequence[Shard], demands: Sequence[Sequence[Counter[str]]]
) -> Counter[str]:
    """Sum the notes' requests and tokens, and add the counts of pairs, cached pairs and jobs."""
    total = sum(chain.from_iterable(demands), Counter[str]())
    pairs = sum(len(pairs) for _, pairs in chain.from_iterable(shards))
    total.update(pairs=pairs, cached=pairs - total["waiting"], jobs=sum(map(bool, demands)))
    return total


def count_cached(shards: Sequence[Shard], strategy: Strategy, journal_of: JournalOf) -> int:
    """Count the pairs that have all their replies in the journal."""
    count = 0
    for note, pairs in chain.from_iterable(shards):
        unfinished = [*_unfinished(note, pairs, strategy, journal_of)]
        count += len(pairs) - count_pairs(_distinct(unfinished))
    return count


def _unfinished(
    note: Document, pairs: Sequence[Pair], strategy: Strategy, journal_of: JournalOf
) -> Iterator[list[Dialogue]]:
    """Yield for each decoding the dialogues about a note that the journal cannot complete."""
    for decoding in strategy.decodings:
        journal = journal_of(decoding, note.text)
        dialogues = dialogues_about(note, pairs, strategy)
        yield [dialogue for dialogue in dialogues if not journal or dialogue.replay(journal)]


def _distinct(unfinished: Unfinished) -> list[Dialogue]:
    """Return one unfinished dialogue for each subject, however many samples still lack it."""
    by_subject = {dialogue.subject: dialogue for dialogue in chain.from_iterable(unfinished)}
    return list(by_subject.values())


def _longest(model: Model, tokens: int) -> int:
    """Return the most tokens that a reply can have, given its limit and the thinking budget."""
    limit = tokens + (model.thinking_budget or 0)
    return longest_reply({"max_completion_tokens": limit} | model.request_options)


def _shared_length(prompts: Iterable[Sequence[object]]) -> int:
    """Return the length of the prefix that all the token sequences share."""
    columns = zip(*prompts, strict=False)
    return sum(1 for _ in takewhile(lambda tokens: len(set(tokens)) == 1, columns))


@dataclass
class _WholeNoteEstimator:
    """An estimator of tokens for strategies that ask about many pairs of a note at once.

    A reply is taken to have every line. The upper bound has all repeats, with the longest replies.
    """

    _model: Model
    _strategy: WholeNoteStrategy
    _tokenizer: Tokenizer

    def of(self, unfinished: Unfinished) -> Counter[str]:
        """Estimate the requests and tokens that one note's unfinished dialogues need."""
        dialogues = list(chain.from_iterable(unfinished))
        prompts = [self._tokenizer.prompt(dialogue.pending() or ()) for dialogue in dialogues]
        shared = _shared_length(prompts)
        decoding = self._strategy.decoding
        assert isinstance(decoding, Generate)
        longest = _longest(self._model, decoding.max_new_tokens)
        before_the_lines = (self._model.thinking_budget or 0) + self._strategy.tokens_for_prose
        total = Counter(shared_tokens=shared, note_tokens=shared)
        for dialogue, prompt in zip(dialogues, prompts, strict=True):
            turn = dialogue.next_turn()
            assert turn
            lines = len(self._tokenizer.text(self._strategy.sample_reply(turn))) + 1
            turns = range(1 + REPEATS - len(dialogue.exchanges))
            # A repeat's message is shorter than the first, which holds the note too.
            growth = longest + len(self._tokenizer.text(turn.message))
            total.update(
                requests=1,
                prompt_tokens=len(prompt),
                shared_tokens=len(prompt) - shared + lines - 1,
                reply_tokens=before_the_lines + lines,
                least_reply_tokens=lines,
                most_prompt_tokens=sum(len(prompt) + number * growth for number in turns),
                most_reply_tokens=len(turns) * longest,
            )
        return total


class _PairwiseEstimator:
    """An estimator of tokens for strategies that ask about each pair alone."""

    def __init__(
        self, model: Model, strategy: PairwiseStrategy, tokenizer: Tokenizer, sample: int
    ) -> None:
        self._model = model
        self._strategy = strategy
        self._tokenizer = tokenizer
        self._choices = strategy.choices
        self._sample = sample

    def of(self, unfinished: Unfinished) -> Counter[str]:
        """Estimate the requests and tokens of one note's unfinished dialogues, from a sample."""
        waiting = _distinct(unfinished)
        by_width = sorted(waiting, key=lambda dialogue: dialogue.subject.width)
        size = min(self._sample, len(waiting))
        prompts = []
        for part in range(size):
            middle_of_part = by_width[(2 * part + 1) * len(waiting) // (2 * size)]
            requests = self._requests(middle_of_part, self._choices[part % 2])
            prompts.append([self._tokenizer.prompt(request) for request in requests])
        shared = _shared_length(of_dialogue[0] for of_dialogue in prompts)
        total = Counter(shared_tokens=shared, note_tokens=shared)
        lengths = [shared, *(sum(map(len, turn)) / size for turn in zip(*prompts, strict=True))]
        turns = Counter[int]()
        for of_sample in unfinished:
            turns += self._turns(of_sample, len(prompts[0]))
        for turn, times in turns.items():
            asked = self._turn(turn, lengths[turn + 1], lengths[turn])
            total.update({key: round(times * value) for key, value in asked.items()})
        return total

    def _turns(self, waiting: Sequence[Dialogue], length: int) -> Counter[int]:
        """Count the requests still to send for each turn of the dialogues.

        Pairs whose mentions read the same can share requests.
        """
        alike: dict[tuple[str, ...], list[Dialogue]] = defaultdict(list)
        for dialogue in waiting:
            (pair,) = dialogue.pairs
            words = tuple(map(dialogue.document.surface, (pair.source, pair.target)))
            alike[words].append(dialogue)
        turns = Counter[int]()
        for group in alike.values():
            if len(group) == 1:
                turns.update(range(len(group[0].exchanges), length))
                continue
            distinct = set()
            for dialogue in group:
                for turn, asked in enumerate(self._requests(dialogue, self._choices[0])):
                    if turn >= len(dialogue.exchanges):
                        distinct.add((turn, digest(asked)))
            turns.update(turn for turn, _ in distinct)
        return turns

    def _requests(self, dialogue: Dialogue, answer: str) -> Iterator[Conversation]:
        """Yield the conversation sent at each turn, if the model always gives this answer."""
        for turn in count():
            if not (asked := dialogue.conversation([self._strategy.bare_reply(answer)] * turn)):
                return
            yield asked

    def _turn(self, turn: int, prompt: float, known: float) -> dict[str, float]:
        """Estimate the requests and tokens of one turn whose prompt has `prompt` tokens.

        Of those, `known` were computed before.
        """
        decoding = self._strategy.decoding
        leads = self._strategy.leads
        reply = len(self._tokenizer.text(self._strategy.bare_reply(self._choices[0])))
        thinking = self._model.thinking_budget or 0
        computed = prompt - known + reply - 1
        longest = reply + thinking
        requests = 1
        excess = 0
        if isinstance(decoding, Generate):
            reply += 1
            longest = _longest(self._model, decoding.max_new_tokens)
            excess = turn * (longest - reply)
        elif self._model.is_served and isinstance(decoding, Choose):
            reply = len(self._tokenizer.text(as_json(decoding))) + 1
            longest = _longest(self._model, CONSTRAINED_TOKENS)
        elif self._model.is_served and is_stepwise(self._model, decoding):
            requests = reply = longest = len(leads)
            if self._model.has_weights:  # It may write on in vain.
                longest += tokens_to_write_on(leads)
            steps = [leads[0], *(f" {self._choices[0]}{lead}" for lead in leads[1:])]
            prompt = sum(
                prompt + len(self._tokenizer.text(begun_reply)) for begun_reply in accumulate(steps)
            )
        elif self._model.is_served:
            reply += 1
            longest = _longest(self._model, WRITTEN_TOKENS)
        return {
            "requests": requests,
            "prompt_tokens": prompt,
            "shared_tokens": computed,
            "reply_tokens": reply + thinking,
            "least_reply_tokens": reply,
            "most_prompt_tokens": prompt + excess,
            "most_reply_tokens": longest,
        }
