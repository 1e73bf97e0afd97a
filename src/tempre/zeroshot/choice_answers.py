"""Reading the chosen statement out of what a model wrote.

A letter is chosen if it opens a line or is stated as the answer, or if its statement alone is
repeated. Doubt without a choice is uncertain. No choice or several is unparsed, and an option that
is called false is no choice. After a choice is taken back, only a clear new one counts.
"""

import re
from collections.abc import Sequence

from tempre.backends.reasoning import KNOWN_REASONING, Reasoning
from tempre.zeroshot.self_corrections import AMENDMENT, FILLER, LEAD, RETRACTION, split_off_check
from tempre.zeroshot.yes_no_answers import DOUBT, Answer, normalise

LETTERS = tuple("ABCDE")

# On lower-case text, where "a" is also a word, and "e" and "c" begin "e.g." and "c. difficile".
_END = r"(?= ?$|[):,]|\.(?![a-z]| (?:diff|coli))| [-–(]| (?:is|because|since|or|and)\b)"
_LETTERS = rf"\(?([a-e]){_END}\)?((?:(?:,|,? or|,? and) \(?[a-e]{_END}\)?)*)"
_CONCLUSION = re.compile(
    rf"\b(?:answer|(?:true|correct) (?:option|statement|choice|letter)|^letter"
    r"|(?:so|thus|hence|therefore),?(?= [a-e]\.$))"
    rf"(?: is| would be)?:?\s?(?:option |statement )?{_LETTERS}",
    re.MULTILINE,
)
_OPENING = re.compile(rf"^(?:[-•] )?(?:option |statement )?{_LETTERS}", re.MULTILINE)
_BRACKETED = re.compile(r"[$\[{]+([a-e])[$\]}]+")

_ECHO = r"\0(\d)\0"
_FALSE = r"(?:false|wrong|incorrect|untrue|not (?:true|correct|right|the answer))"
_OPTION = rf"(?:(?:option |statement )?\(?\b[a-e]\b[.):]*(?: ?{_ECHO})?|{_ECHO})"
_REJECTED = re.compile(
    rf"{_OPTION}(?:(?:,|,? and) {_OPTION}){{0,4}}[ .,:(–-]{{0,4}}"
    r"(?:(?:this|that|it|which) )?(?:statement )?"
    rf"(?:(?:is|are)(?: also| all| both)? {_FALSE}|(?:is|are)n['’]t (?:true|correct)|{_FALSE})\b"
    rf"|{_FALSE} that {_ECHO}|\bnot {_OPTION}"
)

_NEW_CHOICE = re.compile(
    rf"(?:option |statement )?\(?[a-e](?= ?$|[):]|, (?![a-e]\b|or\b)|\.(?![a-z]| (?:diff|coli))"
    rf"| (?:is (?:correct|true|right|better|the answer)|because|since|instead)\b)|{_ECHO}",
    re.MULTILINE,
)
_CORRECTION = re.compile(
    rf"{RETRACTION}|(?:{AMENDMENT}|\bno(?=,))(?={FILLER}(?:{_NEW_CHOICE.pattern}))", re.MULTILINE
)
_FILLER = re.compile(rf"(?:{FILLER}(?:\n|\bno\b))*{FILLER}")
_IN_PASSING = re.compile(
    rf"{LEAD} (?:option |statement )?([a-e])(?= ?$|\.$|\. | instead)", re.MULTILINE
)
_AFFIRMED = re.compile(r"\b(?:yes|so), (?:it is |it['’]s )?([a-e])\.?\Z")

_LONE_LETTER = re.compile(r"\b[a-e]\b")
_MENTION = re.compile(r"\[[^\[\]]* \d+\]")
_CLAUSE_END = r"(?= ?$|[.,:;!)]| [-–—(]| (?:is|because|since|or|and)\b)"


def parse_choice(
    reply: str, statements: Sequence[str], reasoning: Reasoning = KNOWN_REASONING
) -> list[Answer]:
    """Read which statement a reply chooses, and return `yes` for it and `no` for the others.

    Without one clear choice, all are `uncertain` or all are `unparsed`.
    """
    text = normalise(reasoning.answer(reply).lower())
    wordings = [normalise(statement.lower()).removesuffix(".") for statement in statements]
    for wording in wordings:
        # Two mentions that read the same give two statements that do.
        twins = (f"\0{place}\0" for place, other in enumerate(wordings) if other == wording)
        text = text.replace(wording, "".join(twins))
    text = _BRACKETED.sub(r"(\1)", text)
    if (corrected := _corrected(text)) is None:
        return [Answer.UNPARSED] * len(statements)
    chosen = _chosen(corrected)
    if len(chosen) == 1 and max(chosen) < len(statements):
        return [Answer.YES if place in chosen else Answer.NO for place in range(len(statements))]
    is_doubted = not chosen and re.search(DOUBT, _REJECTED.sub("\n", corrected))
    return [Answer.UNCERTAIN if is_doubted else Answer.UNPARSED] * len(statements)


def parse_word(
    question: str, reply: str, words: Sequence[str], reasoning: Reasoning = KNOWN_REASONING
) -> list[Answer]:
    """Read a choice among words, by turning each answer into the letter of its word.

    A word is an answer if it ends a clause, or if the reply puts it between the question's two
    mentions in their order. In "after the rash, the fever began" and in "before or after", it
    is none.
    """
    text = _LONE_LETTER.sub("x", normalise(reasoning.answer(reply).lower()))
    any_word = f"(?:{'|'.join(words)})"
    text = re.sub(rf"\b{any_word}(?:(?:,| ?/|,? or|,? and) ?{any_word}\b)+", "x", text)
    numbers = re.findall(r"#(\d+)\]", question)
    first, second = (rf"\[[^\[\]]* {number}\]" for number in (numbers[0], numbers[-1]))
    opening = rf"(?m)(?:^|(?:{first}|\bit) (?:happen|occurr|start)ed )"
    text = re.sub(rf"{opening}({any_word})(?: with)? {second}", r"\1", text)
    text = re.sub(r"\bit (?:happen|occurr|start)ed (?=\w+\.?$)", "", _MENTION.sub("x", text))
    for letter, word in zip(LETTERS, words, strict=False):
        text = re.sub(rf"(?m)\b{word}{_CLAUSE_END}", f"({letter})", text)
    return parse_choice(text, [f"\1{word}\1" for word in words], reasoning)


def _chosen(text: str) -> set[int]:
    """Return the places of the statements that a text chooses."""
    text = _REJECTED.sub("\n", text)
    found = _CONCLUSION.findall(text)[-1:] or _OPENING.findall(text)
    return _places(" ".join(map(" ".join, found))) or {*map(int, re.findall(_ECHO, text))}


def _places(letters: str) -> set[int]:
    """Return the position in the alphabet of each lone letter from a to e in a text."""
    return {LETTERS.index(letter.upper()) for letter in re.findall(r"\b[a-e]\b", letters)}


def _corrected(text: str) -> str | None:
    """Return the part of a reply that still stands, or None if it leaves its choice in doubt."""
    answered, check = split_off_check(text)
    if check and _chosen(answered) and not re.search(rf"\b[b-e]\b|\ba\b(?! \w)|{_ECHO}", check):
        text = answered
    *_, correction = None, *_CORRECTION.finditer(text)
    if correction and _chosen(text[: correction.start()]):
        text = _FILLER.sub("", text[correction.end() :], count=1)
        if not (_NEW_CHOICE.match(text) or _CONCLUSION.search(text) or re.match(DOUBT, text)):
            return affirmed[1] if (affirmed := _AFFIRMED.search(text)) else None
    if _CONCLUSION.search(text) or not (chosen := _chosen(text)):
        return text
    others = _places(" ".join(_IN_PASSING.findall(text))) - chosen
    for amendment in re.finditer(AMENDMENT + FILLER, text, re.MULTILINE):
        if (rejection := _REJECTED.match(text, amendment.end())) and _places(rejection[0]) & chosen:
            return None
    return None if others else text
