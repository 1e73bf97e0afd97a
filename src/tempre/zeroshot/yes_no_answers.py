"""Reading Yes and No out of what a model wrote. `docs/method.md` gives the rules with examples.

An answer with a number or an echoed question belongs to that question, and others go by position.
More than five answers without numbers count only if they all agree. A stated answer outranks a
caveat. An answer that is taken back never counts: a clear new one does, or else none.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from enum import StrEnum

from tempre.backends.reasoning import KNOWN_REASONING, Reasoning
from tempre.zeroshot.self_corrections import AMENDMENT, FILLER, LEAD, RETRACTION, split_off_check


class Answer(StrEnum):
    """What a reply says to one question, or why it says nothing."""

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
_TAKEN_BACK = "UNPARSED"
"""Holds the place of an answer that was taken back. No lower-case reply can have this word."""
_VERDICT = re.compile(
    rf"(?:^|(?<=[^\w\s])|(?<=\byes)|(?<=\bno)|(?<=\bso)|(?<=\banswer is))"
    rf" ?\b(?:(?P<doubt>{DOUBT})(?= ?(?:$|[^\w\s]|yes\b|no\b))|(?P<word>{_WORD}|{_TAKEN_BACK}))"
)
_CONCLUSION = re.compile(rf"\banswer is:? ({_WORD})")

_NUMBER = r"(?:(?:answer|question|[aq]) ?(\d{1,2})\b ?[.):-]?|\(?(\d{1,2}) ?[.):-](?!\d))"
_LABEL = re.compile(
    rf"\0(\d+)\0|^[-•|> ]*{_NUMBER}|(?<![\w.]){_NUMBER}(?= ?(?:{_WORD}|{DOUBT}))", re.MULTILINE
)

_NEW_ANSWER = rf"(?:{_WORD}|{DOUBT}(?= ?(?:$|[^\w\s]))|{_NUMBER} ?{_WORD}|\0)"
_CORRECTION = re.compile(
    rf"(?P<retraction>{RETRACTION})|{AMENDMENT}(?={FILLER}{_NEW_ANSWER})", re.MULTILINE
)
_FILLER = re.compile(FILLER)
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_NAMED_QUESTION = re.compile(
    r"\b(?:(?:the )?answer to |for |(?:i (?:need to |must |will )?)?change )?"
    r"(?:(?:question|answer|number|[aq]) ?(\d)(?=[ ,])|(\d)(?= should be)|(?<=, )(\d)(?= is)"
    rf"|the ({'|'.join(_ORDINALS)})(?: one| question| answer)?(?= is| should be|,| to))"
    rf",?(?: the answer| it)?(?: is| should be| to)?(?: actually)? (?={_WORD})"
)
_IN_PASSING = re.compile(rf"{LEAD} (yes|no)(?= ?(?:$|[.!)]))", re.MULTILINE)
_WITHOUT_THE_WORD = re.compile(
    rf"{AMENDMENT},? (?:it|they) (?:did|does|do|is|are|was|were)( not|n['’]t)?(?= ?(?:$|[.!)]))",
    re.MULTILINE,
)


def parse_answers(
    reply: str, questions: Sequence[str], reasoning: Reasoning = KNOWN_REASONING
) -> list[Answer]:
    """Return an answer for each question, which is `unparsed` unless the reply settles it."""
    text = normalise(reasoning.answer(reply).lower())
    text = _mark_echoes(text, questions)
    answered, check = split_off_check(text)
    if check and _stated(answered) and _only_confirms(check, answered):
        text = answered
    if found := re.search(f"{RETRACTION}|{AMENDMENT}", text, re.MULTILINE):
        text = text[: found.start()] + _NAMED_QUESTION.sub(_as_label, text[found.start() :])
    text = _NOT_AN_ANSWER.sub(" ", _ANSWER_IS.sub("answer is", text))
    text = re.sub(" +", " ", _REWORDED_QUESTION.sub(":", text))
    if len(questions) == 1:
        return [_single(_corrected(_LABEL.sub(":", text)))]
    return _with_afterthoughts(text, len(questions))


def _only_confirms(check: str, answered: str) -> bool:
    """Tell whether a model's last look gives no answer but the one that it had given."""
    words = set(re.findall(rf"\b{_WORD}", check))
    return not words or words == set(_stated(answered))


def _as_label(named: re.Match[str]) -> str:
    """Turn a reference such as "the second one" into the label `2. `."""
    name = next(filter(None, named.groups()))
    return f"{_ORDINALS.index(name) + 1 if name in _ORDINALS else name}. "


def _with_afterthoughts(text: str, count: int) -> list[Answer]:
    """Apply the corrections that follow a whole list of answers and stand apart from its last."""
    apart = [
        found
        for found in _CORRECTION.finditer(text)
        if not _stated(text[: found.start()].rpartition("\n")[2])
        or _LABEL.match(_without_filler(text[found.end() :]))
    ]
    for first, correction in enumerate(apart):
        answers = _several(text[: correction.start()], count)
        if Answer.UNPARSED in answers:
            continue
        ends = [found.start() for found in apart[first + 1 :]] + [len(text)]
        for found, end in zip(apart[first:], ends, strict=True):
            revision = _without_filler(text[found.end() : end])
            if _stated(revision) or end == len(text):
                answers = _revised(answers, revision)
        return answers
    return _several(text, count)


def _revised(answers: list[Answer], revision: str) -> list[Answer]:
    """Apply a later correction to a list of answers.

    A correction that does not tell which answer it means leaves them all in doubt.
    """
    count, label = len(answers), _LABEL.search(revision)
    if not label or _stated(revision[: label.start()]):
        is_a_new_list = len(_stated(revision)) == count
        return _by_position(revision, count) if is_a_new_list else [Answer.UNPARSED] * count
    numbers, parts = _labelled_parts(revision)
    later = _by_label(numbers, parts, count)
    if len(numbers) == 1:
        later = [_single(_corrected(parts[0]))] * count
    return [(later if place + 1 in numbers else answers)[place] for place in range(count)]


def _several(text: str, count: int) -> list[Answer]:
    """Read `count` answers from a text, by their numbers if they have any, or else by position."""
    numbers, parts = _labelled_parts(text)
    head = _LABEL.split(text)[0]
    if not any(map(_verdicts, parts)):
        return _by_position(head, count)
    if 1 not in numbers and _stated(head) and len(_stated(text)) == count:
        # The number belongs to an answer, as in "Yes, on day 2. No. …".
        return _by_position(text, count)
    return _by_label(numbers, parts, count)


def normalise(text: str) -> str:
    """Remove markup, quotes, empty lines and repeated spaces from a text."""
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
    """Split a text at its question numbers, and return the numbers and the text after each."""
    labels = list(_LABEL.finditer(text))
    ends = [label.start() for label in labels[1:]] + [len(text)]
    numbers = [int(next(filter(None, label.groups()))) for label in labels]
    return numbers, [text[label.end() : end] for label, end in zip(labels, ends, strict=False)]


def _by_label(numbers: list[int], parts: list[str], count: int) -> list[Answer]:
    """Return the answer to each question, from the parts of a reply that bear its number."""
    *earlier, last = parts
    all_listed = len(set(numbers)) == count and not "".join(earlier).strip(" :\n")
    if all_listed or (len(_stated(last)) > 1 and not any(map(_verdicts, earlier))):
        # The questions were listed first, and the answers after them.
        return _by_position(last, count)
    parts = list(map(_corrected, parts))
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
    """Return `count` answers from a text without numbers, in the order in which they stand."""
    if (corrected := _corrected_lines(text, count)) is None:
        return [Answer.UNPARSED] * count
    text = corrected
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


def _corrected_lines(text: str, count: int) -> str | None:
    """Apply the corrections in a list without numbers. Return None if its places are in doubt."""
    # As one of just enough lines, "Actually, yes" is an answer of its own.
    may_span_lines = len(_stated(text)) != count or re.search(RETRACTION, text, re.MULTILINE)
    lines: list[str] = []
    for line in text.split("\n"):
        correction = _CORRECTION.search(line)
        if may_span_lines and lines and correction and not _stated(line[: correction.start()]):
            lines[-1] += f"\n{line}"
        else:
            lines.append(line)
    corrected = "\n".join(map(_corrected, lines))
    return corrected if corrected == text or len(_stated(corrected)) == count else None


def _corrected(text: str) -> str:
    """Reduce the text about one question to its final answer, if it takes an earlier one back."""
    *_, correction = None, *_CORRECTION.finditer(text)
    if not (correction and (earlier := set(_stated(text[: correction.start()])))):
        return _TAKEN_BACK if _is_contradicted(text) else text
    after = re.sub(r"\b(?:yes|no) ?\?", "", _without_filler(text[correction.end() :]))
    if correction["retraction"] and earlier == {Answer.NO}:
        # In "No. Wait, no, it did", the second No is no answer.
        after = _without_filler(re.sub(r"^no\b(?!\W+(?:it|they) \w+(?: not|n['’]t)\b)", "", after))
    after = _IN_PASSING.sub(r": \1", after)
    # An answer in the midst of further thought may be one that is only being weighed.
    if not (_VERDICT.match(after) or _conclusion(after) or re.search(r"\b(?:yes|no)\W*$", after)):
        return _TAKEN_BACK
    answer = _single(after)
    return {Answer.UNCERTAIN: "unknown", Answer.UNPARSED: _TAKEN_BACK}.get(answer, answer)


def _is_contradicted(text: str) -> bool:
    """Tell whether a lone answer is denied later, as by "I think yes" or "Actually, it did"."""
    first = next((found for found in _VERDICT.finditer(text) if found["word"]), None)
    if not first or _conclusion(text) or len(set(_stated(text))) > 1:
        return False
    later = _IN_PASSING.findall(text, first.end())
    later += ["no" if denial else "yes" for denial in _WITHOUT_THE_WORD.findall(text, first.end())]
    return any(word != first["word"] for word in later)


def _without_filler(text: str) -> str:
    """Remove words such as "I think" or "hmm" from the start of a text."""
    return _FILLER.sub("", text, count=1).lstrip()


def _single(text: str) -> Answer:
    """Read one answer from a text: its conclusion, or else the verdict that nothing contradicts."""
    verdicts = _verdicts(text)
    firm: list[Answer] = [verdict for verdict in verdicts if verdict is not Answer.UNCERTAIN]
    return _conclusion(text) or _agreed(firm or verdicts)


def _conclusion(text: str) -> Answer | None:
    """Return the last Yes or No that follows "answer is", if there is one."""
    stated = _CONCLUSION.findall(text.replace("\n", " . "))
    return Answer(stated[-1]) if stated else None


def _stated(text: str) -> list[Answer]:
    """Return each Yes, No and word of doubt that stands in a text as an answer."""
    answers = []
    for line in text.split("\n"):
        for match in _VERDICT.finditer(line.strip()):
            answers.append(Answer((match["word"] or Answer.UNCERTAIN).lower()))
    return answers


def _verdicts(text: str) -> list[Answer]:
    """Return the stated answers, with `uncertain` for a line that has none but voices doubt."""
    answers = []
    for line in text.split("\n"):
        answers += _stated(line) or ([Answer.UNCERTAIN] if re.search(DOUBT, line) else [])
    return answers


def _agreed(answers: list[Answer]) -> Answer:
    """Return the answer that all of these give, or `unparsed` if they differ."""
    return answers[0] if len(set(answers)) == 1 else Answer.UNPARSED
