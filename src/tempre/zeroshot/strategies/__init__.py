"""The prompts, by the names that the config gives them."""

import inspect
from pathlib import Path

from tempre.config import Model, Prompt
from tempre.core.relations import Scheme
from tempre.core.stable_ids import IdsOf, ids_by_content
from tempre.util.digests import digest_files
from tempre.zeroshot.strategies.interface import PromptInputs as PromptInputs
from tempre.zeroshot.strategies.interface import Strategy as Strategy
from tempre.zeroshot.strategies.pairwise import (
    BatchQA,
    ChainOfThought,
    Compact,
    MultipleChoice,
    TwoWay,
)
from tempre.zeroshot.strategies.whole_note import Axis, Graph

STRATEGIES: dict[str, type[Strategy]] = {
    "batchqa": BatchQA,
    "cot": ChainOfThought,
    "choice": MultipleChoice,
    "compact": Compact,
    "two-way": TwoWay,
    "graph": Graph,
    "axis": Axis,
}


def make_strategy(
    prompt: Prompt,
    prompt_inputs: PromptInputs | None = None,
    model: Model | None = None,
    scheme: Scheme = "intervals",
    ids_of: IdsOf = ids_by_content,
) -> Strategy:
    """Build the strategy that a prompt names, for one label scheme.

    How the `model` reasons matters where a conversation goes on after a reply.
    """
    inputs = prompt_inputs or PromptInputs()
    return STRATEGIES[prompt.strategy](prompt, inputs, model, scheme, ids_of)


def digest_strategy(prompt: Prompt) -> str:
    """Hash the source files of a prompt's strategy, so that an edit to its turns is noticed."""
    classes = (each for each in STRATEGIES[prompt.strategy].__mro__ if issubclass(each, Strategy))
    return digest_files({Path(inspect.getfile(each)) for each in classes})
