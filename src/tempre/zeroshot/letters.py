"""Reading the chosen statement out of what a model wrote. `docs/method.md` gives the rules."""

import re
from collections.abc import Sequence

from tempre.zeroshot.answers import DOUBT, Answer, after_reasoning, normalise

LETTERS = tuple("ABCDE")
WHICH = "which"

# On lower-case text, where "a" is also a word, and "e" and "c" begin "e.g." and "c. difficile".
_END = r"(?= ?$|[):,]|\.(?![a-z]| (?:diff|coli))| [-–(]| (?:is|because|since|or|and)\b)"
_LETTERS = rf"\(?([a-e]){_END}\)?((?:(?:,|,? or|,? and) \(?[a-e]{_END}\)?)*)"
_CONCLUSION = re.compile(
    rf"\b(?:answer|(?:true|correct) (?:option|statement|choice|letter))(?: is| would be)?:?\s?"
    rf"(?:option |statement )?{_LETTERS}",
    re.MULTILINE,
)
_OPENING = re.compile(rf"^(?:[-•] )?(?:option |statement )?{_LETTERS}", re.MULTILINE)


def parse_choice(reply: str, statements: Sequence[str]) -> list[Answer]:
    """`yes` for the one chosen statement and `no` for the others, or else five of a kind."""
    text = normalise(after_reasoning(reply.lower()))
    wordings = [normalise(statement.lower()).removesuffix(".") for statement in statements]
    echoed = {place for place, wording in enumerate(wordings) if wording in text}
    for wording in wordings:
        text = text.replace(wording, "\0")
    found = _CONCLUSION.findall(text)[-1:] or _OPENING.findall(text)
    letters = {letter for groups in found for letter in re.findall(r"\b[a-e]\b", " ".join(groups))}
    chosen = {LETTERS.index(letter.upper()) for letter in letters} or echoed
    if len(chosen) == 1:
        return [Answer.YES if place in chosen else Answer.NO for place in range(len(statements))]
    is_doubted = not chosen and re.search(DOUBT, text)
    return [Answer.UNCERTAIN if is_doubted else Answer.UNPARSED] * len(statements)
