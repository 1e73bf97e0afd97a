"""Encoding a text in pieces that are remembered, so that a note is not encoded for each pair.

The cuts depend only on the text before them, so all prompts about a note have the same first
pieces. Each piece is encoded together with the word before it, and counts only if that word keeps
its tokens. Otherwise the whole text is encoded at once.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

PIECES = 16384
UP_TO_A_CUT = re.compile(r".{256,}?\w(?= \w)", re.DOTALL)


class Piece(NamedTuple):
    tokens: NDArray[np.int32]
    follows: list[int] | None
    """The last token of the word before the piece, or None if the piece changed its tokens."""
    ends: list[int]
    """The last token of all that was encoded."""


class PiecewiseEncoder:
    def __init__(self, encode: Callable[[str], list[int]]) -> None:
        self._encode = encode
        self._word = lru_cache(PIECES)(lambda text: encode(text) if text else [])
        self._piece = lru_cache(PIECES)(self._encode_piece)
        self.encode = lru_cache(PIECES // 8)(self._encode_in_pieces)

    def _encode_in_pieces(self, text: str) -> NDArray[np.int32]:
        """Tokenise a text in cached pieces, or all at once if the pieces do not join up."""
        cuts = [0]
        while found := UP_TO_A_CUT.match(text, cuts[-1]):
            cuts.append(found.end())
        pieces = [
            self._piece(text[max(0, text.rfind(" ", 0, start)) : start], text[start:stop])
            for start, stop in pairwise([*cuts, len(text)])
        ]
        if any(left.ends != right.follows for left, right in pairwise(pieces)):
            return np.array(self._encode(text), dtype=np.int32)
        return np.concatenate([piece.tokens for piece in pieces])

    def _encode_piece(self, before: str, text: str) -> Piece:
        """Tokenise a piece of text in the context of the word `before` it."""
        known, both = self._word(before), self._encode(before + text)
        follows = known[-1:] if both[: len(known)] == known else None
        return Piece(np.array(both[len(known) :], dtype=np.int32), follows, both[-1:])
