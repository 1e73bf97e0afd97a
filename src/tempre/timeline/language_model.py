"""A language model that finds the mentions of notes, or orders them."""

import logging
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from pathlib import Path

import pandas as pd

from tempre.backends import weights
from tempre.backends.reasoning import Reasoning
from tempre.config import Dataset, Model, Prompt
from tempre.core.documents import Document, Pair, Span, Tagged, with_spans
from tempre.core.sentences import sentences
from tempre.core.tables import ANSWERS, PAIR, within
from tempre.errors import TempreError
from tempre.pairs.candidates import candidates
from tempre.zeroshot.both_directions import with_turned
from tempre.zeroshot.found_mentions import has_the_form, locate, read_listed
from tempre.zeroshot.line_answers import finished_lines
from tempre.zeroshot.prompt_inputs import read_template
from tempre.zeroshot.prompting_job import PromptingJob
from tempre.zeroshot.replies import Transcript
from tempre.zeroshot.reply_predictions import predict
from tempre.zeroshot.shards import Shard
from tempre.zeroshot.strategies import PromptInputs, Strategy, mention_finding

ALL_PAIRS_UP_TO = 12
"""The most mentions that a note may have for all its pairs to be asked."""
PASSAGE_LENGTH = 1000
"""The most characters in a passage, unless one sentence has more.

A short list of mentions is seldom cut off or out of order.
"""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LanguageModel:
    """A model and a prompt with which `tempre timeline` finds and orders mentions."""

    name: str
    model: Model
    prompt: Prompt
    folder: Path
    """The folder of the journal of replies, so that a second run asks only what is new."""

    def find(self, documents: Sequence[Document], language: str) -> list[Document]:
        """Ask the model for each passage's events and times, and return the notes with them."""
        places: list[tuple[str, int]] = []
        shard: list[tuple[Document, list[Pair]]] = []
        for document in documents:
            for start, end in _passages(document, language):
                places.append((document.id, start))
                shard.append((Document(document.id, document.text[start:end], (), ()), []))
        log.info(f"asking '{self.name}' for the events and times of {len(shard):,} passages")
        transcripts = self._ask(
            shard, mention_finding.PROMPT, mention_finding.FindMentions(self.model)
        )

        spans: dict[str, list[Tagged]] = defaultdict(list)
        faults = Counter[str]()
        reasoning = Reasoning(self.model.reasoning_markers)
        for (id, offset), (passage, _), transcript in zip(places, shard, transcripts, strict=True):
            reply = transcript.exchanges[0].reply
            if reply.stop == "failed":
                raise TempreError(
                    f"a passage of the note '{id}' got no reply ({reply.failure}); run the "
                    "command again, which asks only for what is missing"
                )
            answer = (
                ""
                if reasoning.was_truncated_off(reply)
                else reasoning.answer(finished_lines(reply))
            )
            listed = read_listed(answer)
            located = locate(listed, passage.text)
            spans[id] += [(offset + start, offset + end, kind) for start, end, kind in located]
            faults["passages without a list of mentions in the reply"] += not has_the_form(answer)
            faults["passages whose list was cut off"] += reply.is_cut_off
            faults["listed mentions that are not in the text"] += len(listed) - len(located)
        for fault, count in (+faults).items():
            log.warning(f"{fault}: {count:,}")
        return [with_spans(document, spans[document.id]) for document in documents]

    def pairs(self, document: Document, dataset: Dataset) -> list[Pair]:
        """Return all pairs of a note with few mentions, or else candidates and neighbours.

        Neighbours in the text are always asked, so that no mention is left on its own.
        """
        if len(document.mentions) <= ALL_PAIRS_UP_TO:
            ends = {*combinations(document.mentions, 2)}
        else:
            by_rule = candidates(document, dataset, None)
            ends = {*pairwise(document.mentions)}.union(*by_rule.values())
        return [Pair(*each) for each in sorted(ends)]

    def answer(self, shard: Shard, language: str) -> pd.DataFrame:
        """Ask the model for the relation of each note's pairs, and return the predictions."""
        logging.getLogger("tempre.zeroshot").setLevel(logging.INFO)
        markers = self.model.reasoning_markers
        if self.prompt.traits.is_two_way:
            both = self._ask([(note, with_turned(pairs)) for note, pairs in shard], self.prompt)
            asked = [(note.id, one.id, other.id) for note, ps in shard for one, other, _ in ps]
            joined = predict(both, markers, both_directions=True)
            answered = within(joined, pd.DataFrame(asked, columns=PAIR, dtype="str"))
        else:
            answered = predict(self._ask(shard, self.prompt), markers)
        if silent := sum(not relations for relations in answered["relations"]):
            counts = Counter(answered[list(ANSWERS.values())].to_numpy().ravel())
            why = ", ".join(f"{count:,} {answer}" for answer, count in counts.most_common())
            if silent == len(answered):
                raise TempreError(
                    f"the model gave no pair a relation (its answers: {why}); try another --model "
                    "or --prompt"
                )
            log.warning(
                f"the model gave {silent:,} pairs no relation, so their relations in the timeline "
                f"are guesses (its answers: {why})"
            )
        return answered

    def _ask(
        self, shard: Shard, prompt: Prompt, strategy: Strategy | None = None
    ) -> list[Transcript]:
        """Run a prompt over the notes, reusing stored replies, and return the transcripts."""
        prompt_inputs = PromptInputs(read_template(prompt, Path()))
        return PromptingJob(
            shard,
            self.name,
            self.model,
            weights.fetch(self.model, weights.local_folder(self.model, Path())),
            prompt,
            journals=self.folder / "journal",
            threads=self.model.threads or len(os.sched_getaffinity(0)),
            server_output=self.folder / "server.txt",
            prompt_inputs=prompt_inputs,
            strategy=strategy,
        ).transcripts()


def _passages(document: Document, language: str) -> Iterator[Span]:
    """Yield the spans of runs of sentences, each of up to `PASSAGE_LENGTH` characters."""
    passage: Span | None = None
    for start, end in sentences(document, language):
        if passage and end - passage[0] > PASSAGE_LENGTH:
            yield passage
            passage = None
        passage = (passage[0] if passage else start), end
    if passage:
        yield passage
