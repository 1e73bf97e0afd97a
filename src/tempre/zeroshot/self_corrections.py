"""The words with which a model takes back what it has just written, as patterns for lower case."""

import re

# They open a clause, so "we must wait" and "surgical correction:" take nothing back.
_OPENING = (
    r"(?:^|(?<=[^\w\s])|(?<=\byes)|(?<=\bno)|(?<=\bbut)|(?<=\boh)|(?<=\bor)|(?<=\bhmm)"
    r"|(?<=\bactually)) ?\b"
)
_PAUSE = r"(?= ?(?:$|[^\w\s-]|-(?!\w)))"

RETRACTION = _OPENING + (
    rf"(?:(?:wait|hold on|hang on|oops|whoops)(?: a (?:second|minute|moment))?"
    rf"(?!, (?:then|and)\b)(?:{_PAUSE}|(?= (?:yes|no|actually|let|i|it|that)\b)|(?<!on)(?= the\b))"
    r"|i(?:['’]ll| will| must| need to)? (?:change|revise) my answer(?: to)?"
    r"|(?:correction|edit|(?:corrected|revised)(?: answers?)?)(?= ?(?:[:–—]|- ))"
    r"|(?:scratch|strike) that|i take (?:that|it) back|on second thoughts?"
    r"|(?:up)?on (?:reflection|reconsideration)"
    r"|i was (?:wrong|mistaken)|my (?:mistake|bad)|i made (?:a mistake|an error)"
    r"|(?:let me|i (?:must|need to)) (?:correct|reconsider|rethink|redo|revise)(?: that| myself)?"
    r"|(?:actually|sorry),? (?:that|this)(?: is| was|['’]s) (?:wrong|incorrect|not right))(?!\w)"
)
"""Takes an answer back, whether or not another follows."""

AMENDMENT = _OPENING + (
    r"(?:actually|sorry|i meant?(?: to say)?|rather|make (?:that|it)|in fact"
    r"|(?:up)?on closer (?:reading|inspection|look))\b"
)
"""Takes an answer back only if another follows at once. "No, actually it came later" stays No."""

LEAD = (
    r"\b(?:i (?:think|believe|guess)|(?:it|that)(?: is|['’]s)|(?:it |that )?(?:should|must) be"
    r"|i(?:['’]ll| will| would)? (?:go with|choose|pick)|probably|actually)\b"
)
"""May stand before an answer. By itself it takes nothing back."""

FILLER = rf"(?:[ ,.:;!…–—-]|{LEAD}|\b(?:the )?(?:correct )?answer (?:is|should be)\b|\bhmm\b)*+"
"""All that may stand between the words that take an answer back and the new answer."""

_CONFIRMED_CHECK = re.compile(
    _OPENING + r"(?:(?:wait|hold on|hang on)\W+let me (?:double.?check|check|verify|see|re-?read)"
    r"|(?:up)?on (?:reflection|reconsideration))\b.{0,2000}?"
    r"\b(?:(?:that|this|it)(?: is|['’]s) (?:correct|right)|all (?:good|correct)|(?:that|this) holds"
    r"|answers? (?:stands?|(?:remains?|is still)(?: yes| no| [a-e]| the same)))\b[^.?\n]*[.!]?\Z",
    re.DOTALL | re.MULTILINE,
)


def split_off_check(text: str) -> tuple[str, str]:
    """Return the text before a last look that ends by confirming the answer, and that look."""
    found = _CONFIRMED_CHECK.search(text)
    return (text[: found.start()], found[0]) if found else (text, "")
