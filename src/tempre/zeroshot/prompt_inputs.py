"""What a prompt takes from files: the user's template, and examples from the training split."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from operator import itemgetter
from pathlib import Path

from tempre.config import Dataset, Prompt, absolute
from tempre.core.documents import Document, Link, Mention, Pair
from tempre.core.relations import Scheme
from tempre.core.sentences import sentences
from tempre.core.stable_ids import IdsOf, ids_by_content
from tempre.corpora import jsonl, read_corpus, require_text, without_scored
from tempre.corpora.common.files import read_text
from tempre.errors import TempreError
from tempre.pairs.gold import gold_pairs
from tempre.util.digests import digest
from tempre.util.files import opening, read_json, write_json
from tempre.zeroshot.prompt_templates import WORD
from tempre.zeroshot.strategies import PromptInputs, make_strategy
from tempre.zeroshot.strategies.interface import Turn

LONGEST_PASSAGE = 400
"""The most characters in an example."""

_FEVER, _MONDAY = Mention(6, 11, "e", "event"), Mention(21, 27, "t", "time")
SAMPLE = Document("sample", "Their fever began on Monday.", (_FEVER, _MONDAY), ())


def gather(
    prompt: Prompt,
    dataset: Dataset,
    path: Path,
    base: Path = Path(),
    ids_of: IdsOf = ids_by_content,
) -> PromptInputs:
    """Read a prompt's own template, and choose its examples from the dataset's training notes."""
    examples = []
    if prompt.examples:
        scored, train = (
            read_corpus(dataset.part(split), path, base).documents
            for split in (dataset.split, dataset.train_split)
        )
        require_text(train, "a prompt's examples need it")
        examples = choose_examples(without_scored(train, scored), prompt, dataset.language, ids_of)
    return PromptInputs(read_template(prompt, base), examples)


def read_template(prompt: Prompt, base: Path) -> str | None:
    """Return the text of a prompt's own template, or None if it has none.

    It also tries the prompt, so that a fault shows before a model is loaded.
    """
    template = None
    if prompt.template:
        path = absolute(prompt.template, base)
        with opening(path):
            template = read_text(path)
        if not template.strip():
            raise TempreError(f"{path} is empty")
    check_template(prompt, template)
    return template


def check_template(prompt: Prompt, template: str | None) -> None:
    """Refuse a template whose messages leave out the note or a question."""
    turns, place = sample_turns(prompt, PromptInputs(template)), prompt.template or "the template"
    if "began on" not in turns[0].message:
        raise TempreError(f"{place}: its first message lacks {{{{ document }}}}")
    for turn in turns:
        if turn.listing and not all(line in turn.message for line in turn.listing.lines):
            raise TempreError(f"{place}: a message leaves out the 'lines'")
        for name, text in turn.questions.items():
            is_word = WORD in turn.questions and name != WORD
            if text not in (turn.message.lower() if is_word else turn.message):
                missing = f"answer '{text}'" if is_word else f"question '{name}'"
                raise TempreError(f"{place}: it leaves out the {missing}")


def sample_turns(
    prompt: Prompt, prompt_inputs: PromptInputs, scheme: Scheme = "intervals"
) -> list[Turn]:
    """Return a whole conversation about an invented sentence, as if every reply were Yes."""
    strategy = make_strategy(prompt, prompt_inputs, scheme=scheme)
    turns: list[Turn] = []
    (subject,) = strategy.subjects([Pair(_FEVER, _MONDAY)])
    while turn := strategy.next_turn(SAMPLE, subject, ["Yes"] * len(turns)):
        strategy.check(turn)
        turns.append(turn)
    return turns


def choose_examples(
    documents: Sequence[Document], prompt: Prompt, language: str, ids_of: IdsOf = ids_by_content
) -> list[Document]:
    """Draw the prompt's examples from these notes, each a short passage with one gold pair.

    The relations take turns, so that the examples favour none.
    """

    def rank(value: object) -> str:
        return digest([prompt.seed, value])

    by_relation = defaultdict(list)
    for document in documents:
        note, mentions = ids_of(document)
        for passage in _passages(document, language):
            ((source, target, relation),) = passage.links
            link = mentions[source], mentions[target], relation
            by_relation[relation].append((rank([note, [link]]), passage))
    queues = [
        [passage for _, passage in sorted(by_relation[relation], key=itemgetter(0))]
        for relation in sorted(by_relation, key=rank)
    ]
    mixed = [passage for turn in zip_longest(*queues) for passage in turn if passage]
    if len(mixed) < prompt.examples:
        raise TempreError(
            f"the training split has {len(mixed)} pairs that can be examples; lower 'examples'"
        )
    return mixed[: prompt.examples]


def write_prompt_inputs(prompt_inputs: PromptInputs, path: Path | str) -> None:
    notes = list(map(jsonl.as_note, prompt_inputs.examples))
    write_json({"template": prompt_inputs.template, "examples": notes}, path)


def read_prompt_inputs(paths: Sequence[str]) -> PromptInputs:
    """Read a prompt's stored template and examples. A prompt without any has no file."""
    for stored in map(read_json, paths):
        return PromptInputs(
            stored["template"], [jsonl.as_document(**note) for note in stored["examples"]]
        )
    return PromptInputs()


def _passages(document: Document, language: str) -> Iterator[Document]:
    """Yield the sentences around each near pair with one gold relation, as a small document."""
    spans = list(sentences(document, language))
    for first, second, relations in gold_pairs(document):
        start = max((opening for opening, _ in spans if opening <= first.start), default=0)
        last = max(first.end, second.end)
        end = min((closing for _, closing in spans if closing >= last), default=last)
        if len(relations) == 1 and end - start <= LONGEST_PASSAGE and not first.rest + second.rest:
            moved = (
                mention._replace(start=mention.start - start, end=mention.end - start)
                for mention in (first, second)
            )
            link = Link(first.id, second.id, *relations)
            yield Document(document.id, document.text[start:end], tuple(moved), (link,))
