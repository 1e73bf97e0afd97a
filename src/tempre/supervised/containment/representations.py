"""How a chunk and its links are written for a model, and read back from what it writes."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from tempre.core.mention_tags import plain, tagged
from tempre.supervised.chunks import Chunk, ChunkLink
from tempre.supervised.containment import representations
from tempre.util.words import longest_of

TAGS = ("<t>", "</t>", "<e>", "</e>")
PREFIX = "task : relext; text : "
NONE = "_"
NO_CLASS = "none"
CLASSES = {NO_CLASS: None, "contains": (0, 1), "contained-by": (1, 0)}
MALFORMED, OUT_OF_RANGE, CUT_OFF, AMBIGUOUS = FAULTS = (
    "malformed",
    "out_of_range",
    "cut_off",
    "ambiguous",
)


def numbers(chunk: Chunk) -> list[int]:
    """Return the number of each mention in the markup, which counts times and then events."""
    order = sorted(range(len(chunk.mentions)), key=lambda p: chunk.mentions[p].kind != "time")
    return sorted(range(len(order)), key=order.__getitem__)


def numbered(chunk: Chunk) -> str:
    """Return a chunk's input: the task prefix, then its text with numbered, tagged mentions."""
    return PREFIX + marked(chunk, [f"/{number}" for number in numbers(chunk)])


def marked(chunk: Chunk, suffixes: Sequence[str]) -> str:
    """Return a chunk's text with `<e>` or `<t>` tags around each mention and its suffix.

    Nested mentions give nested tags. Tags may cross, since no output is aligned with this text.
    """
    tags = (
        (m.start - chunk.start, m.end - chunk.start, f" <{m.kind[0]}> ", f"{end} </{m.kind[0]}> ")
        for m, end in zip(chunk.mentions, suffixes, strict=True)
    )
    return " ".join(tagged(chunk.text, tags).split())


class Example(NamedTuple):
    """A chunk with the text that the model reads and the gold text that it should write."""

    chunk: Chunk
    input: str
    output: str
    focus: int = 0
    """The index of the mention whose container is asked for, in the form `1-container`."""


@dataclass
class Decoded:
    """A model's output for one example, with the links and the errors parsed from it."""

    text: str = ""
    links: dict[ChunkLink, float | None] = field(default_factory=dict)
    """The links found, each with the model's probability if it gives one."""
    faults: Counter[str] = field(default_factory=Counter)

    def add(self, container: int | None, item: int | None) -> None:
        """Add a link, or count it as out of range if an end is unknown or both are the same."""
        if container is None or item is None or container == item:
            self.faults[OUT_OF_RANGE] += 1
        else:
            self.links[container, item] = None


class Representation:
    """A text format for a chunk and its CONTAINS links."""

    def prompt(self, chunk: Chunk) -> str:
        """Return the input text for a chunk."""
        return representations.numbered(chunk)

    def encode(self, chunk: Chunk) -> list[Example]:
        """Return the examples for a chunk, each with its input text and gold output text."""
        return [Example(chunk, self.prompt(chunk), " ".join(self._statements(chunk)))]

    def decode(self, example: Example, output: str) -> Decoded:
        """Parse the links from a model's output for an example."""
        raise NotImplementedError

    def _statements(self, chunk: Chunk) -> Iterable[str]:
        """Return the parts of the gold output text for a chunk."""
        return ()


class Relations(Representation):
    """The format that lists every link with its container first, as in `contains(0; 3)`."""

    _STATEMENT = re.compile(r"contains\s*\(\s*(\d+)\s*;\s*(\d+)\s*\)")

    def decode(self, example: Example, output: str) -> Decoded:
        decoded = Decoded(output)
        places = _places(example.chunk)
        for first, second in self._STATEMENT.findall(output):
            self._read(decoded, places, first, second)
        for rest in self._STATEMENT.split(output)[::3]:
            decoded.faults[MALFORMED] += rest.count("contains") or bool(rest.strip())
        return decoded

    def _read(self, decoded: Decoded, places: dict[str, int], first: str, second: str) -> None:
        """Add the link that a statement's two mention numbers stand for to `decoded`."""
        decoded.add(places.get(first), places.get(second))

    def _statements(self, chunk: Chunk) -> Iterable[str]:
        number = representations.numbers(chunk)
        return (f"contains({number[container]}; {number[item]})" for container, item in chunk.links)


class Containers(Relations):
    """The format that gives each mention's container: `contains(3; 0)` or `contains(4; _)`."""

    _STATEMENT = re.compile(r"contains\s*\(\s*(\d+)\s*;\s*(\d+|_)\s*\)")

    def _read(self, decoded: Decoded, places: dict[str, int], first: str, second: str) -> None:
        if second != NONE or first not in places:
            decoded.add(places.get(second), places.get(first))

    def _statements(self, chunk: Chunk) -> Iterable[str]:
        return (f"contains({item}; {container})" for item, container in _answers(chunk))


class OneContainer(Representation):
    """The format with an example for each mention, where `| 3` asks and `0` or `_` answers."""

    def encode(self, chunk: Chunk) -> list[Example]:
        prompt = self.prompt(chunk)
        return [
            Example(chunk, f"{prompt} | {item}", container, place)
            for place, (item, container) in enumerate(_answers(chunk))
        ]

    def decode(self, example: Example, output: str) -> Decoded:
        decoded = Decoded(output)
        answer = output.strip()
        if answer.isdecimal():
            decoded.add(_places(example.chunk).get(answer), example.focus)
        elif answer != NONE:
            decoded.faults[MALFORMED] += 1
        return decoded


class Natural(Representation):
    """The format that states links in words, as in `2001 contains lumpectomy.`

    Where the words fit several pairs of mentions, the closest pair is taken.
    """

    def __init__(self, writable: Callable[[str], str] = str) -> None:
        """Take a function that spells a mention as the model can: T5 has no `<`, `µ` or `≥`."""
        self._writable = writable

    def prompt(self, chunk: Chunk) -> str:
        return _words(chunk.text)

    def decode(self, example: Example, output: str) -> Decoded:
        decoded = Decoded(output)
        mentions = example.chunk.mentions
        places = defaultdict(list)
        for place, name in enumerate(self._names(example.chunk)):
            places[name].append(place)
        names = longest_of(places).pattern
        statement = re.compile(rf"(?:^|(?<=\. ))({names}) contains ({names})\.(?= |$)")
        output = " ".join(output.split())
        for container, item in statement.findall(output):
            candidates = product(places[container], places[item])
            pairs = [(first, second) for first, second in candidates if first != second]
            pairs.sort(key=lambda pair: abs(mentions[pair[0]].start - mentions[pair[1]].start))
            decoded.faults[AMBIGUOUS] += len(pairs) > 1
            decoded.add(*(pairs[0] if pairs else (None, None)))
        for rest in statement.split(output)[::3]:
            for other in filter(str.strip, rest.split(". ")):
                decoded.faults[OUT_OF_RANGE if " contains " in other else MALFORMED] += 1
        return decoded

    def _statements(self, chunk: Chunk) -> Iterable[str]:
        name = self._names(chunk)
        return (f"{name[container]} contains {name[item]}." for container, item in chunk.links)

    def _names(self, chunk: Chunk) -> list[str]:
        """Return the text of each of a chunk's mentions, as the model can write it."""
        text, start = chunk.text, chunk.start
        names = (
            _words(text[mention.start - start : mention.end - start]) for mention in chunk.mentions
        )
        return [_words(self._writable(name)) for name in names]


class Pairwise(Representation):
    """The format with two tagged mentions in a window as input, and one of three classes."""

    def prompt(self, chunk: Chunk) -> str:
        return representations.marked(chunk, ["", ""])

    def decode(self, example: Example, output: str) -> Decoded:
        link = CLASSES[output]
        return Decoded(output, {link: None} if link else {})

    def _statements(self, chunk: Chunk) -> Iterable[str]:
        link = chunk.links[0] if chunk.links else None
        return (name for name, meant in CLASSES.items() if meant == link)


class Pointing(Containers):
    """The pointer model's format, with untagged text as input and the outputs of `Containers`."""

    def prompt(self, chunk: Chunk) -> str:
        return chunk.text


REPRESENTATIONS: dict[str, Representation] = {
    "relations": Relations(),
    "containers": Containers(),
    "1-container": OneContainer(),
    "natural": Natural(),
    "pairwise": Pairwise(),
    "pointer": Pointing(),
}


def one_container_each(chunk: Chunk) -> list[ChunkLink]:
    """Return a chunk's links with one container for each item: the nearest innermost one.

    Closure then gives the outer ones.
    """
    links = set(chunk.links)
    containers = defaultdict(list)
    for container, item in chunk.links:
        containers[item].append(container)

    def rank(container: int, item: int) -> tuple[bool, int]:
        """Return a sort key that puts an item's innermost and nearest containers first."""
        is_outer = any((container, other) in links for other in containers[item])
        return is_outer, abs(container - item)

    def nearest_innermost(item: int) -> int:
        return min(containers[item], key=lambda container: rank(container, item))

    return sorted((nearest_innermost(item), item) for item in containers)


def _answers(chunk: Chunk) -> list[tuple[int, str]]:
    """Return each mention's number with its container's number or `_`, in text order."""
    numbers = representations.numbers(chunk)
    containers = {item: str(numbers[container]) for container, item in one_container_each(chunk)}
    return [(number, containers.get(place, NONE)) for place, number in enumerate(numbers)]


def _places(chunk: Chunk) -> dict[str, int]:
    """Map each mention's number in the markup to its index in the chunk."""
    return {str(number): place for place, number in enumerate(representations.numbers(chunk))}


def _words(text: str) -> str:
    """Return the text with anything like a mention tag escaped, and its whitespace collapsed."""
    return " ".join(plain(text).split())
