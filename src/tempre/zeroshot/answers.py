"""Reading Yes and No out of what a model wrote. `docs/method.md` gives the rules with examples."""

import re
from collections.abc import Sequence
from enum import StrEnum


class Answer(StrEnum):
    YES = "yes"
    NO = "no"
    UNCERTAIN = "uncertain"
    UNPARSED = "unparsed"
    FAILED = "failed"


# All patterns work on lower-case text.
_REASONING_TAG = re.compile(r"[<\[](/?)(?:think|thinking|reasoning|thought)[>\]]")
_MARKUP = re.compile(r"""[*_`"“”‘#]|(?<!\w)['’]|['’](?!\w)|</?\w{1,9}>|\\(?:boxed|text)""")
_INSTRUCTION = re.compile(r"(?:answer (?:only )?with )?\(?\byes(?: or |/)no\b(?!/)\)?[.?]?")
_REWORDED_QUESTION = re.compile(r"\b(?:did|does|do|are|is|was|were) [^?\n.,:\0]{1,300}\?")

_DOUBT = (
    r"(?:yes and no|unknown|uncertain|unclear|unsure|undetermined|indeterminate|unspecified"
    r"|ambiguous|maybe|perhaps|possibly|n/a|not (?:sure|certain|clear|known|applicable)"
    r"|(?:not|no) (?:enough |sufficient |specific |explicit |clear )?(?:information|way to)"
    r"|insufficient (?:information|data|evidence)"
    r"|(?:not|n['’]t) (?:explicitly |clearly )?(?:specif|stat|mention|say|provid|know)\w*"
    r"|(?:cannot|can['’]t|can not|unable to|impossible to|not possible to) (?:be )?"
    r"(?:determin|tell|say|answer|know|confirm)\w*)"
)
# "No" is an answer when it stands alone or opens a clause, but not in "no fever" or "no-show".
_CLAUSE = r"yes|no|because|since|as|but|it|they|the|this|that|these|there|he|she|both|\w?\d[.):]"
_WORD = rf"(?:yes(?![\w-])|no(?= ?(?:$|[^\w\s-]|-\s)| (?:{_CLAUSE})(?!\w)))"
_VERDICT = re.compile(
    rf"(?:^|(?<=[^\w\s])|(?<=\byes)|(?<=\bno)|(?<=\bso)|(?<=\banswer is)|(?<=\banswer would be))"
    rf" ?\b(?:(?P<doubt>{_DOUBT})(?= ?(?:$|[^\w\s]|yes\b|no\b))|(?P<word>{_WORD}))"
)
_CONCLUSION = re.compile(rf"\b(?:final answer(?: is)?|answer is|answer would be):? ({_WORD})")

_NUMBER = r"(?:(?:answer|question|[aq]) ?(\d{1,2})\b ?[.):-]?|\(?(\d{1,2}) ?[.):-](?!\d))"
_LABEL = re.compile(
    rf"\0(\d+)\0|^[-•|> ]*{_NUMBER}|(?<![\w.]){_NUMBER}(?= ?(?:{_WORD}|{_DOUBT}))", re.MULTILINE
)


def parse_answers(reply: str, questions: Sequence[str]) -> list[Answer]:
    """One answer for each question, `unparsed` wherever the reply does not settle it."""
    text = _normalise(_after_reasoning(reply.lower()))
    text = _INSTRUCTION.sub(" ", _mark_echoes(text, questions))
    text = re.sub(" +", " ", _REWORDED_QUESTION.sub(":", text))
    if len(questions) == 1:
        return [_single(_LABEL.sub(":", text))]
    if any(_verdicts(part) for part in _labelled_parts(text)[1]):
        return _by_label(text, len(questions))
    return _by_position(_LABEL.split(text)[0], len(questions))


def _after_reasoning(text: str) -> str:
    """What follows the last closing tag. A block that never closes holds no answer."""
    tags = list(_REASONING_TAG.finditer(text))
    if not tags:
        return text
    return text[tags[-1].end() :] if tags[-1][1] else ""


def _normalise(text: str) -> str:
    lines = _MARKUP.sub("", text.replace("\0", "")).splitlines()
    return "\n".join(" ".join(line.split()) for line in lines if line.strip())


def _mark_echoes(text: str, questions: Sequence[str]) -> str:
    """Replace a repeated question by its number. A mention in it may well read "no fever"."""
    wordings = [_normalise(question.lower()) for question in questions]
    for wording in dict.fromkeys(wordings):
        # Two mentions that read the same give two questions that do, and those name no number.
        mark = f"\0{wordings.index(wording) + 1}\0" if wordings.count(wording) == 1 else ":"
        text = text.replace(wording, mark)
    return text


def _labelled_parts(text: str) -> tuple[list[int], list[str]]:
    labels = list(_LABEL.finditer(text))
    ends = [label.start() for label in labels[1:]] + [len(text)]
    numbers = [int(next(filter(None, label.groups()))) for label in labels]
    return numbers, [text[label.end() : end] for label, end in zip(labels, ends, strict=False)]


def _by_label(text: str, count: int) -> list[Answer]:
    found: dict[int, list[Answer]] = {}
    numbers, parts = _labelled_parts(text)
    said = [index for index, part in enumerate(parts) if _verdicts(part)]
    if said == [len(parts) - 1] and len(_verdicts(parts[-1])) > 1:
        # The questions were listed first, and the answers after them.
        return _by_position(parts[-1], count)
    for index in said:
        first_line = next(line for line in parts[index].split("\n") if _verdicts(line))
        found.setdefault(numbers[index], []).append(
            _conclusion(parts[index]) or _single(first_line)
        )
    return [_agreed(found.get(number, [])) for number in range(1, count + 1)]


def _by_position(text: str, count: int) -> list[Answer]:
    lines = [line for line in text.split("\n") if line.strip(" :") and not line.endswith(":")]
    per_line = [_verdicts(line) for line in lines]
    if len(lines) == count and sum(map(len, per_line)) != count:
        return [_single(line) for line in lines]
    answers = [answer for line in per_line for answer in line]
    if len(answers) > count:
        return [_agreed(answers)] * count
    if len(answers) < count and [] in per_line:
        # An unreadable line may have been an answer, so the places after it are unknown.
        answers = [answer for line in per_line[: per_line.index([])] for answer in line]
    return answers + [Answer.UNPARSED] * (count - len(answers))


def _single(text: str) -> Answer:
    """A stated conclusion, or else the verdict, provided that the text does not contradict it."""
    verdicts = _verdicts(text)
    firm: list[Answer] = [verdict for verdict in verdicts if verdict is not Answer.UNCERTAIN]
    return _conclusion(text) or _agreed(firm or verdicts)


def _conclusion(text: str) -> Answer | None:
    stated = _CONCLUSION.findall(text.replace("\n", " . "))
    return Answer(stated[-1]) if stated else None


def _verdicts(text: str) -> list[Answer]:
    answers = []
    for line in text.split("\n"):
        found = [Answer(m["word"] or Answer.UNCERTAIN) for m in _VERDICT.finditer(line.strip())]
        answers += found or ([Answer.UNCERTAIN] if re.search(_DOUBT, line) else [])
    return answers


def _agreed(answers: list[Answer]) -> Answer:
    return answers[0] if len(set(answers)) == 1 else Answer.UNPARSED
