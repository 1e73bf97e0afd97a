"""Proposing a reply's next tokens by lookup, as it often quotes the note, a question or itself."""

import numpy as np

from tempre.backends.transformers.engine import Tokens

SHORTEST_MATCH, LONGEST_MATCH = 5, 12


def continuation(sequence: Tokens, length: int) -> list[int]:
    """Guess the next tokens as those that followed an earlier occurrence of the sequence's end.

    The longest match is taken, and of several the latest. A short match gives no tokens.
    """
    after = np.flatnonzero(sequence[:-1] == sequence[-1]) + 1
    matched = 1
    while matched < min(LONGEST_MATCH, len(sequence)):
        longer = after[
            (after > matched) & (sequence[after - matched - 1] == sequence[-matched - 1])
        ]
        if not len(longer):
            break
        after, matched = longer, matched + 1
    if matched < SHORTEST_MATCH:
        return []
    return [int(token) for token in sequence[after[-1] : after[-1] + length]]
