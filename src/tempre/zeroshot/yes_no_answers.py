"""Reading Yes and No out of what a model wrote. `docs/method.md` gives the rules with examples.

An answer with a number or an echoed question belongs to that question, and others go by position.
More than five answers without numbers count only if they all agree. A stated answer outranks a
caveat.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from enum import StrEnum

from tempre.backends.reasoning import KNOWN_REASONING, Reasoning


class Answer(StrEnum):
    YES = "yes"
    NO = "no"
    UNCERTAIN = "uncertain"
    UNPARSED = "unparsed"
    FAILED = "failed"


# All patterns work on lower-case text.
_MARKUP = re.compile(r"""<[/|]?\w{1,20}\|?>|[*_`"“”‘#]|(?<!\w)['’]|['’](?!\w)|\\(?:boxed|text)""")
_NOT_AN_ANSWER = re.compile(
    r"(?:answer (?:only )?with )?\(?(?<!/)\byes(?: or |/)no\b(?!/)\)?[.?]?"
    r"|\b(?:whether|if) the answer is (?:(?:yes|no)(?: or no)?)?|\(no\. ?\d+\)"
)
_ANSWER_IS = re.compile(
    r"\b(?:final answer(?: is)?|answer (?:to [\w ]{1,40}? )?(?:is|would be)"
    r"|i(?: would|['’]d) say)\b"
)
_REWORDED_QUESTION = re.compile(r"\b(?:did|does|do|are|is|was|were) [^?\n.,:\0]{1,300}\?")

DOUBT = (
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
    rf"(?:^|(?<=[^\w\s])|(?<=\byes)|(?<=\bno)|(?<=\bso)|(?<=\banswer is))"
    rf" ?\b(?:(?P<doubt>{DOUBT})(?= ?(?:$|[^\w\s]|yes\b|no\b))|(?P<word>{_WORD}))"
)
_CONCLUSION = re.compile(rf"\banswer is:? ({_WORD})")

_NUMBER = r"(?:(?:answer|question|[aq]) ?(\d{1,2})\b ?[.):-]?|\(?(\d{1,2}) ?[.):-](?!\d))"
_LABEL = re.compile(
    rf"\0(\d+)\0|^[-•|> ]*{_NUMBER}|(?<![\w.]){_NUMBER}(?= ?(?:{_WORD}|{DOUBT}))", re.MULTILINE
)


def parse_answers(
    reply: str, questions: Sequence[str], reasoning: Reasoning = KNOWN_REASONING
) -> list[Answer]:
    """One answer for each question, `unparsed` wherever the reply does not settle it."""
    text = normalise(reasoning.answer(reply).lower())
    text = _NOT_AN_ANSWER.sub(" ", _ANSWER_IS.sub("answer is", _mark_echoes(text, questions)))
    text = re.sub(" +", " ", _REWORDED_QUESTION.sub(":", text))
    if len(questions) == 1:
        return [_single(_LABEL.sub(":", text))]
    numbers, parts = _labelled_parts(text)
    head = _LABEL.split(text)[0]
    if not any(map(_verdicts, parts)):
        return _by_position(head, len(questions))
    if 1 not in numbers and _stated(head) and len(_stated(text)) == len(questions):
        # The number belongs to an answer, as in "Yes, on day 2. No. …".
        return _stated(text)
    return _by_label(numbers, parts, len(questions))


def normalise(text: str) -> str:
    lines = _MARKUP.sub("", text.replace("\0", "")).splitlines()
    return "\n".join(" ".join(line.split()) for line in lines if line.strip())


def _mark_echoes(text: str, questions: Sequence[str]) -> str:
    """Replace a repeated question by its number. A mention in it may well read "no fever"."""
    wordings = [normalise(question.lower()) for question in questions]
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


def _by_label(numbers: list[int], parts: list[str], count: int) -> list[Answer]:
    *earlier, last = parts
    all_listed = len(set(numbers)) == count and not "".join(earlier).strip(" :\n")
    if all_listed or (len(_stated(last)) > 1 and not any(map(_verdicts, earlier))):
        # The questions were listed first, and the answers after them.
        return _by_position(last, count)
    stated: dict[int, list[Answer]] = defaultdict(list)
    for place, (number, part) in enumerate(zip(numbers, parts, strict=True), start=1):
        if line := next(filter(_stated, part.split("\n")), None):
            # A conclusion below the last answer may sum up the whole reply.
            conclusion = _conclusion(part) if place < len(parts) else None
            stated[number].append(conclusion or _single(line))
    doubted = {number for number, part in zip(numbers, parts, strict=True) if _verdicts(part)}
    answers = []
    for number in range(1, count + 1):
        if stated[number]:
            answers.append(_agreed(stated[number]))
        elif number in doubted:
            answers.append(Answer.UNCERTAIN)
        else:
            answers.append(Answer.UNPARSED)
    return answers


def _by_position(text: str, count: int) -> list[Answer]:
    if len(_stated(text)) == count:
        return _stated(text)
    lines = [line for line in text.split("\n") if line.strip(" :") and not line.endswith(":")]
    per_line = [_verdicts(line) for line in lines]
    # An unreadable first line is more often a greeting than an answer.
    if len(lines) == count and per_line[0] and sum(map(len, per_line)) != count:
        return [_single(line) for line in lines]
    answers = [answer for line in per_line for answer in line]
    if len(answers) > count:
        return [_agreed(answers)] * count
    if len(answers) < count and [] in per_line:
        # An unreadable line may have been an answer, so the places after it are unknown.
        first_unreadable = per_line.index([])
        answers = [answer for line in per_line[:first_unreadable] for answer in line]
    return answers + [Answer.UNPARSED] * (count - len(answers))


def _single(text: str) -> Answer:
    """A stated conclusion, or else the verdict, provided that the text does not contradict it."""
    verdicts = _verdicts(text)
    firm: list[Answer] = [verdict for verdict in verdicts if verdict is not Answer.UNCERTAIN]
    return _conclusion(text) or _agreed(firm or verdicts)


def _conclusion(text: str) -> Answer | None:
    stated = _CONCLUSION.findall(text.replace("\n", " . "))
    return Answer(stated[-1]) if stated else None


def _stated(text: str) -> list[Answer]:
    """Yes, No and words of doubt, where they stand as an answer."""
    answers = []
    for line in text.split("\n"):
        for match in _VERDICT.finditer(line.strip()):
            answers.append(Answer(match["word"] or Answer.UNCERTAIN))
    return answers


def _verdicts(text: str) -> list[Answer]:
    """Also counts a line that states no answer but voices doubt somewhere."""
    answers = []
    for line in text.split("\n"):
        answers += _stated(line) or ([Answer.UNCERTAIN] if re.search(DOUBT, line) else [])
    return answers


def _agreed(answers: list[Answer]) -> Answer:
    return answers[0] if len(set(answers)) == 1 else Answer.UNPARSED
