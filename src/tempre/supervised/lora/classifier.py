"""A classifier that asks a language model a prompt's multiple choice, and trains its adapter."""

from collections.abc import Sequence
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor

from tempre.backends.transformers.backend import context_of
from tempre.backends.transformers.chat_tokens import Chat
from tempre.backends.transformers.checkpoints import loading, require_extra
from tempre.backends.transformers.engine import Tokens
from tempre.backends.transformers.pretrained import add_adapter
from tempre.config import Supervised
from tempre.config.supervised import ClassWeights
from tempre.core.documents import Document, Pair
from tempre.core.relations import SCHEME_RELATIONS, Scheme
from tempre.errors import TempreError
from tempre.supervised.checkpoint_reader import CheckpointReader
from tempre.supervised.lora.base_model import find_base, load_base, record_base_model
from tempre.supervised.lora.letter_network import (
    KINDS_OF_OVERLAP,
    NO_OPTION,
    OVERLAP,
    LetterNetwork,
)
from tempre.supervised.lora.note_passages import NotePassages, Placed
from tempre.supervised.lora.token_forest import Forest, pack, side_by_side
from tempre.supervised.relations.classes import CLASSES, weights_of_classes
from tempre.supervised.relations.classifier import PairClassifier
from tempre.supervised.trainable_model import Batch
from tempre.util.digests import digest
from tempre.util.files import opening, read_stored, write_json
from tempre.util.validation import validate
from tempre.zeroshot.choice_answers import LETTERS
from tempre.zeroshot.prompt_inputs import check_template
from tempre.zeroshot.strategies import PromptInputs, make_strategy

PROMPT_FILE = "prompt.json"
PROMPT_KEYS = {"prompt", "chat_template", "template_options"}
PREDICTION_FACTOR = 4
"""Prediction keeps no activations, so an example can hold this many times the pairs."""


class Prompts(NamedTuple):
    """The prompts about some pairs of one note, which are computed in one pass."""

    forest: Forest
    letters: Tensor
    """The index of the option's letter, for each pair and class."""
    pairs: Sequence[Pair]


class LoraClassifier(PairClassifier[Prompts]):
    def __init__(self, reader: CheckpointReader, adapter: Path | None = None) -> None:
        """Load the base model with the trained `adapter`, or with a new one if none is given."""
        super().__init__(reader)
        require_extra("peft", "lora", "the kind lora")
        system, settings = reader.system, reader.system.checkpoint
        check_template(system.asked, system.asked.template_text)
        self._chat = Chat(reader.tokenizer, settings, seq2seq=False)
        if self._chat.opens_thinking:
            raise TempreError(
                f"the template of '{system.id}' opens a reasoning block, where no letter can be "
                "scored; turn it off in 'template_options'"
            )
        model = load_base(reader)
        if adapter:
            add_adapter(model, adapter, settings.model_copy(update={"adapter": str(adapter)}))
        else:
            self._peft_model = _add_new_adapter(model, system)
        self.network = LetterNetwork(model, [*map(self._chat.spellings, LETTERS)])
        self._context = context_of(model, reader.tokenizer, settings)
        self._passages = NotePassages(
            reader, self._context, lambda note, pair: len(self._prompt(note, pair)[0])
        )
        inputs = PromptInputs(system.asked.template_text)
        self._strategies = {
            scheme: make_strategy(system.asked, inputs, scheme=scheme)
            for scheme in SCHEME_RELATIONS
        }
        self._scheme: Scheme = "intervals"
        """The training notes' label scheme, which decides the options for all other notes too."""

    @classmethod
    def load(cls, system: Supervised, folder: Path, language: str) -> Self:
        """Load a trained adapter, with the prompt and the label scheme that it was trained on."""
        with opening(folder / PROMPT_FILE):
            stored = read_stored(folder / PROMPT_FILE)
        keys = system.model_dump(exclude=PROMPT_KEYS) | stored["keys"]
        trained = validate(Supervised, keys, str(folder / PROMPT_FILE))
        classifier = cls(CheckpointReader(trained, find_base(system, folder), language), folder)
        classifier._scheme = stored["scheme"]
        classifier.network.joins_overlaps = stored["joins_overlaps"]
        return classifier

    def save(self, folder: Path) -> None:
        self._peft_model.save_pretrained(folder, save_embedding_layers=False)
        (folder / "README.md").unlink(missing_ok=True)  # peft's card is an empty form.
        record_base_model(self.reader.weights, folder)
        keys = self.reader.system.model_dump(mode="json", include=PROMPT_KEYS)
        learned = {"scheme": self._scheme, "joins_overlaps": self.network.joins_overlaps}
        write_json({"keys": keys, **learned}, folder / PROMPT_FILE)

    def examples(self, document: Document, pairs: Sequence[Pair], size: int) -> list[Prompts]:
        placed = self._passages.place(document, pairs, size) if pairs else []
        return self._split(placed, PREDICTION_FACTOR * self.reader.system.pairs_per_example)

    def training_examples(
        self, document: Document, pairs: Sequence[Pair], size: int
    ) -> list[Prompts]:
        """Return examples without the vague pairs, shuffled among pairs that share a text.

        The prompt has no option for a vague pair.
        """
        self._scheme = document.scheme
        if not (pairs := [pair for pair in pairs if pair.relations]):
            return []
        pairs.sort(key=lambda pair: digest([pair.source.spans, pair.target.spans]))
        placed = self._passages.place(document, pairs, size)
        placed.sort(key=lambda each: each[0].text)
        return self._split(placed, self.reader.system.pairs_per_example)

    def set_class_weights(self, targets: Tensor, class_weights: ClassWeights) -> None:
        self.network.weights.copy_(weights_of_classes(targets, class_weights))
        is_shown = targets.any(dim=0)
        self.network.joins_overlaps = bool(is_shown[OVERLAP] & ~is_shown[KINDS_OF_OVERLAP].any())

    def length(self, example: Prompts) -> int:
        return len(example.forest.tokens)

    def inputs(self, examples: Sequence[Prompts]) -> Batch:
        forest = side_by_side([example.forest for example in examples])
        return forest._asdict() | {"letters": torch.cat([each.letters for each in examples])}

    def _split(self, placed: Sequence[Placed], most: int) -> list[Prompts]:
        """Divide pairs into the fewest examples of about equal size, with up to `most` each."""
        count = ceil(len(placed) / most)
        cuts = [len(placed) * part // count for part in range(1, count + 1)]
        return [self._example(placed[a:b]) for a, b in zip([0, *cuts], cuts, strict=False)]

    def _example(self, placed: Sequence[Placed]) -> Prompts:
        """Pack the prompts about some pairs into one example, if each fits the context."""
        prompts, letters = zip(*(self._prompt(*each) for each in placed), strict=True)
        if max(map(len, prompts)) > self._context:
            raise TempreError(
                f"a prompt about the note '{placed[0][0].id}' exceeds the {self._context:,} tokens "
                f"that '{self.reader.system.id}' can read; lower 'chunk_size'"
            )
        return Prompts(pack(prompts), torch.tensor(letters), [pair for _, pair in placed])

    def _prompt(self, document: Document, pair: Pair) -> tuple[Tokens, list[int]]:
        """Return the tokens of the prompt about a pair, and the letter of each class in it."""
        turn = self._strategies[self._scheme].next_turn(document, pair, [])
        assert turn
        _question, *options = turn.questions
        letters = [options.index(each) if each in options else NO_OPTION for each in CLASSES]
        return self._chat.prompt((turn.message,)), letters


def _add_new_adapter(model: Any, system: Supervised) -> Any:
    """Put an adapter on the model's linear layers, in place, and return peft's wrapper."""
    import peft

    count = model.config.get_text_config(decoder=True).num_hidden_layers
    frozen = "|".join(map(str, range(count - (system.layers or count))))
    config = peft.LoraConfig(
        task_type="CAUSAL_LM",
        r=system.rank,
        lora_alpha=2 * system.rank,
        target_modules="all-linear",
        exclude_modules=rf"\D*\.({frozen})\..*" if frozen else None,
    )
    with loading(system.id):
        wrapper = peft.get_peft_model(model, config)
    for layer in model.modules():
        if isinstance(layer, peft.tuners.lora.LoraLayer):
            # Mixed precision would only round the copy in float32 back to 16 bits.
            layer.cast_input_dtype_enabled = False
    return wrapper
