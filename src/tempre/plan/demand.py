"""The requests and tokens that one system still needs.

Pairs and requests are counted. Tokens are scaled up from a sample of each note's pairs, with
replies taken to be a bare Yes or No after the whole thinking budget.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, count, takewhile

from tempre.backends.base import Choose, Conversation, Decoding, Generate
from tempre.backends.openai.completions import longest_reply
from tempre.backends.openai.constraints import CONSTRAINED_TOKENS, as_json
from tempre.backends.openai.scoring import WRITTEN_TOKENS, is_stepwise
from tempre.config import Model
from tempre.digests import digest
from tempre.documents import Document, Pair
from tempre.plan.tokenizers import Tokenizer
from tempre.zeroshot.dialogue import Dialogue
from tempre.zeroshot.journal import Journal
from tempre.zeroshot.shards import Shard
from tempre.zeroshot.strategies import Strategy

SAMPLE, LEAST_SAMPLE = 200, 2
"""Pairs that are tokenised: of a dataset, and at least of each note."""

JournalOf = Callable[[Decoding, str], Journal | None]


class Demand:
    def __init__(self, model: Model, strategy: Strategy, tokenizer: Tokenizer) -> None:
        self._model, self._strategy, self._tokenizer = model, strategy, tokenizer
        self._choices = strategy.choices

    def of(self, shards: Sequence[Shard], journal: JournalOf) -> Counter[str]:
        sample = max(LEAST_SAMPLE, SAMPLE // sum(map(len, shards)))
        total = Counter[str]()
        for shard in shards:
            notes = [self._note(note, pairs, journal, sample) for note, pairs in shard]
            total += sum(notes, Counter(jobs=int(any(each["requests"] for each in notes))))
        return total

    def _note(
        self, note: Document, pairs: Sequence[Pair], journal_of: JournalOf, sample: int
    ) -> Counter[str]:
        """A pair is cached once it has all its samples."""
        unfinished: list[list[Dialogue]] = []
        for decoding in self._strategy.decodings:
            journal = journal_of(decoding, note.text)
            dialogues = [Dialogue(self._strategy, note, pair) for pair in pairs]
            unfinished.append([each for each in dialogues if not journal or each.replay(journal)])
        waiting = [*{each.pair: each for own in unfinished for each in own}.values()]
        total = Counter(pairs=len(pairs), cached=len(pairs) - len(waiting))
        if not waiting:
            return total
        by_width = sorted(waiting, key=lambda each: each.pair.width)
        size = min(sample, len(waiting))
        chosen = [by_width[(2 * n + 1) * len(waiting) // (2 * size)] for n in range(size)]
        prompts = [
            [self._tokenizer.prompt(asked) for asked in self._requests(each, self._choices[n % 2])]
            for n, each in enumerate(chosen)
        ]
        columns = zip(*(each[0] for each in prompts), strict=False)
        shared = sum(1 for _ in takewhile(lambda tokens: len(set(tokens)) == 1, columns))
        total["shared_tokens"] = shared
        lengths = [shared, *(sum(map(len, turn)) / size for turn in zip(*prompts, strict=True))]
        turns = sum((self._turns(own, len(prompts[0])) for own in unfinished), Counter[int]())
        for turn, times in turns.items():
            asked = self._turn(turn, lengths[turn + 1], lengths[turn])
            total.update({key: round(times * value) for key, value in asked.items()})
        return total

    def _turns(self, waiting: Sequence[Dialogue], length: int) -> Counter[int]:
        """How often each turn is asked. Pairs whose mentions read the same can share requests."""
        alike: dict[tuple[str, ...], list[Dialogue]] = defaultdict(list)
        for each in waiting:
            alike[tuple(map(each.document.surface, (each.pair.source, each.pair.target)))] += [each]
        turns = Counter[int]()
        for group in alike.values():
            if len(group) == 1:
                turns.update(range(len(group[0].exchanges), length))
                continue
            distinct = {
                (turn, digest(asked))
                for each in group
                for turn, asked in enumerate(self._requests(each, self._choices[0]))
                if turn >= len(each.exchanges)
            }
            turns.update(turn for turn, _ in distinct)
        return turns

    def _requests(self, dialogue: Dialogue, answer: str) -> Iterator[Conversation]:
        for turn in count():
            if not (asked := dialogue.conversation([self._strategy.bare_reply(answer)] * turn)):
                return
            yield asked

    def _longest(self, tokens: int) -> int:
        limit = tokens + (self._model.thinking_budget or 0)
        return longest_reply({"max_completion_tokens": limit} | self._model.request_options)

    def _turn(self, turn: int, prompt: float, known: float) -> dict[str, float]:
        """Of the prompt's tokens, `known` were computed before."""
        decoding, leads = self._strategy.decoding, self._strategy.leads
        reply = longest = len(self._tokenizer.text(self._strategy.bare_reply(self._choices[0])))
        thinking = self._model.thinking_budget or 0
        own, longest = prompt - known + reply - 1, longest + thinking
        requests, excess = 1, 0
        if isinstance(decoding, Generate):
            reply, longest = reply + 1, self._longest(decoding.max_new_tokens)
            excess = turn * (longest - reply)
        elif self._model.is_served and isinstance(decoding, Choose):
            reply = len(self._tokenizer.text(as_json(decoding))) + 1
            longest = self._longest(CONSTRAINED_TOKENS)
        elif self._model.is_served and is_stepwise(self._model, decoding):
            requests = reply = longest = len(leads)
            steps = [leads[0], *(f" {self._choices[0]}{lead}" for lead in leads[1:])]
            prompt = sum(prompt + len(self._tokenizer.text(each)) for each in accumulate(steps))
        elif self._model.is_served:
            reply, longest = reply + 1, self._longest(WRITTEN_TOKENS)
        return {
            "requests": requests,
            "prompt_tokens": prompt,
            "shared_tokens": own,
            "reply_tokens": reply + thinking,
            "least_reply_tokens": reply,
            "most_prompt_tokens": prompt + excess,
            "most_reply_tokens": longest,
        }
