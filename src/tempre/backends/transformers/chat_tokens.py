"""Text to tokens and back: the chat template, and the spellings of a word.

A text is encoded in pieces that are remembered, so that a note is not encoded for each pair. The
cuts depend only on the text before them, so all prompts about a note have the same first pieces.
Each piece is encoded together with the word before it, and counts only if that word keeps its
tokens. Otherwise the whole text is encoded at once.
"""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import cycle, pairwise
from typing import Any, NamedTuple
from uuid import uuid4

import numpy as np
from jinja2 import TemplateError
from numpy.typing import ArrayLike, NDArray
from transformers import PreTrainedTokenizerBase

from tempre.backends.interface import Conversation, spells
from tempre.backends.reasoning import Reasoning
from tempre.backends.template_dates import with_fixed_date
from tempre.backends.transformers.engine import Tokens
from tempre.config import Model
from tempre.errors import TempreError
from tempre.util.words import longest_of

PIECES = 16384
UP_TO_A_CUT = re.compile(r".{256,}?\w(?= \w)", re.DOTALL)
PLAIN_TEMPLATE = "{{ messages | map(attribute='content') | join('\n\n') }}"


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


class Chat:
    """A model's tokenizer and chat template, which turn conversations into tokens and back."""

    def __init__(self, tokenizer: PreTrainedTokenizerBase, model: Model, seq2seq: bool) -> None:
        self._tokenizer: Any = tokenizer
        self._model = model
        template = model.chat_template
        self._before: list[int] = []
        self._after: list[int] = []
        if not (model.chat_template or tokenizer.chat_template):
            if not seq2seq:
                raise TempreError(
                    f"'{model.id}' has no chat template; give one as 'chat_template' in the config"
                )
            template = PLAIN_TEMPLATE
        self._template = with_fixed_date(self._tokenizer.get_chat_template(template))
        if seq2seq and not tokenizer.chat_template:
            # An encoder expects its tokenizer's frame, such as T5's closing </s>.
            framed, bare = self._tokenizer.encode("a"), self.tokens("a")
            at = framed.index(bare[0])
            self._before, self._after = framed[:at], framed[at + len(bare) :]

        controls = [each for each in tokenizer.added_tokens_decoder.values() if each.special]
        self._control = longest_of(each.content for each in controls)
        # The tokenizer begins anew at these whatever stands before, so text may be cut there.
        self._cuts = {
            e.content for e in controls if not (e.lstrip or e.normalized or e.single_word)
        }
        self._encoder = PiecewiseEncoder(self._encode)
        self._fence = uuid4().hex
        self._spellings: dict[str, list[int]] = {}
        self.reasoning = Reasoning(model.reasoning_markers)
        self._opened = self.reasoning.left_open(self._render(("Hello",)))
        self.opens_thinking = bool(self._opened)

    def prompt(self, conversation: Conversation) -> Tokens:
        """Apply the chat template to a conversation, and return its tokens.

        A control token such as `</s>` inside a note is encoded as ordinary text.
        """
        fenced = tuple(self._control.sub(self._hide, message) for message in conversation)
        tokens: list[ArrayLike] = [self._before]
        for quoted, piece in zip(cycle((False, True)), self._render(fenced).split(self._fence)):
            tokens += [self.tokens(bytes.fromhex(piece).decode())] if quoted else self._turns(piece)
        return np.concatenate([*tokens, self._after], dtype=np.int64, casting="unsafe")

    def tokens(self, text: str) -> list[int]:
        """Tokenise plain text, in which a control token counts as ordinary characters."""
        return self._encode(text, split_special_tokens=True)

    def tokens_after(self, before: str, text: str) -> list[int]:
        """Tokenise `text` as it is after `before`, where SentencePiece adds no space in front."""
        return self.tokens(before + text)[len(self.tokens(before)) :]

    def text(self, tokens: Sequence[int]) -> str:
        """Decode a reply with its control tokens and any reasoning tag that the template opened."""
        return self._opened + self.decode(tokens).strip()

    def decode(self, tokens: Sequence[int]) -> str:
        """Decode tokens to text exactly, with control tokens and spaces kept."""
        text: str = self._tokenizer.decode(tokens, clean_up_tokenization_spaces=False)
        return text

    def marker_tokens(self, marker: str) -> list[int]:
        """Tokenise a reasoning marker, which unlike a note may hold control tokens."""
        return self._encode(marker)

    def spellings(self, word: str) -> list[int]:
        """Return the ids of the single tokens that spell a word: `Yes`, `yes`, ` Yes` etc."""
        if word not in self._spellings:
            vocabulary = self._tokenizer.get_vocab().items()
            found = sorted(id for token, id in vocabulary if spells(token, word))
            if not found:
                raise TempreError(
                    f"'{self._model.id}' has no single token for '{word}'; use 'answers: generate'"
                )
            self._spellings[word] = found
        return self._spellings[word]

    def _turns(self, text: str) -> list[ArrayLike]:
        """Tokenise a rendered conversation turn by turn, so that earlier turns are reused."""
        cuts = [found.start() for found in self._control.finditer(text) if found[0] in self._cuts]
        turns = (text[start:stop] for start, stop in pairwise([0, *cuts, len(text)]))
        return [*map(self._encoder.encode, turns)]

    def _hide(self, control: re.Match[str]) -> str:
        """Replace a control token with a placeholder, which `prompt` encodes as plain text."""
        return self._fence + control[0].encode().hex() + self._fence

    def _encode(self, text: str, split_special_tokens: bool = False) -> list[int]:
        """Tokenise a text, adding no special tokens, and by default recognising those in it."""
        tokens: list[int] = self._tokenizer.encode(
            text, add_special_tokens=False, split_special_tokens=split_special_tokens, verbose=False
        )
        return tokens

    def _render(self, conversation: Conversation) -> str:
        """Apply the chat template to a conversation, and return the prompt's text."""
        turns = zip(cycle(("user", "assistant")), conversation)
        try:
            text: str = self._tokenizer.apply_chat_template(
                [{"role": role, "content": content} for role, content in turns],
                chat_template=self._template,
                add_generation_prompt=True,
                tokenize=False,
                **self._model.template_options,
            )
        except (TemplateError, TypeError) as error:
            raise TempreError(f"the chat template of '{self._model.id}' failed: {error}") from None
        if conversation[-1].strip() not in text:
            raise TempreError(
                f"the chat template of '{self._model.id}' leaves out the message; give one that "
                "prints it as 'chat_template' in the config"
            )
        return text
