"""A model's tokens, from its tokenizer alone or roughly without one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tempre.backends import weights
from tempre.backends.interface import Conversation
from tempre.config import Model, absolute
from tempre.errors import TempreError

CHARACTERS_PER_TOKEN = 4
FRAME = ["<start>", "<role>", "<end of role>"]


@dataclass(frozen=True)
class Tokenizer:
    """The functions that turn a text or a conversation into tokens, for counting them."""

    text: Callable[[str], Sequence[object]]
    template: Callable[[Conversation], Sequence[object]] | None = None

    def prompt(self, conversation: Conversation) -> Sequence[object]:
        """Return the tokens of a conversation as the model would read it.

        Without a template, a message takes four more tokens and the reply's opening three.
        """
        if self.template:
            return self.template(conversation)
        tokens: list[object] = []
        for message in conversation:
            tokens += [*FRAME, *self.text(message), "<end>"]
        return [*tokens, *FRAME]


ROUGH = Tokenizer(lambda text: text[::CHARACTERS_PER_TOKEN])


def load(model: Model, base: Path) -> Tokenizer:
    """Load a model's tokenizer for counting, or raise a `TempreError` that says why it has none."""
    if not (model.tokenizer or model.has_weights):
        raise TempreError("it names no 'tokenizer'; name one for exact counts")
    source = Model(id=model.tokenizer) if model.tokenizer else model
    folder = absolute(source.id, base)
    if folder.is_file():
        raise TempreError("its weights are a single file; name a 'tokenizer' for exact counts")
    folder = folder if folder.is_dir() else weights.fetch_small_files(source)

    from transformers import AutoTokenizer

    from tempre.backends.transformers.chat_tokens import Chat

    try:
        loaded = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    except (OSError, ValueError):
        raise TempreError(f"'{source.id}' has no tokenizer that can be loaded") from None
    if not (model.chat_template or loaded.chat_template):
        return Tokenizer(lambda text: loaded.encode(text, add_special_tokens=False, verbose=False))
    chat = Chat(loaded, model, seq2seq=False)
    return Tokenizer(chat.tokens, lambda conversation: chat.prompt(conversation).tolist())
