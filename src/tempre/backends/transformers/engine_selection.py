"""Choosing the fastest engine that agrees with a plain forward pass on this very model.

As tiny random models, these families take `tree`: Llama, Gemma 1 to 4 and 3n, Mistral, Ministral 3,
Mixtral, Qwen3 with and without experts, SmolLM3, gpt-oss, OLMo 3, Cohere 2, EXAONE 4, Phi-3,
GLM-4.5, DeepSeek-V3 and GPT-2. These take `forked`: Llama 4, BLOOM, Qwen3-Next, Qwen3.5, OLMo
Hybrid, Granite 4, Falcon-H1, Bamba, Nemotron-H, Kimi Linear, MiniMax and LFM2. Jamba and Mamba take
`stepwise`. Which of those two a hybrid gets can depend on the version of transformers. None of
them needs `single`.
"""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf

import numpy as np
import torch
from transformers import PreTrainedModel

from tempre.backends.transformers.attention_windows import drop_stray_window
from tempre.backends.transformers.encoder_decoder import Seq2SeqEngine
from tempre.backends.transformers.engine import Engine, PlainEngine, Tokens, join
from tempre.backends.transformers.forked_engine import engines_with_own_cache
from tempre.backends.transformers.tree_engine import TreeEngine
from tempre.backends.transformers.versions import keep_soft_cap

log = logging.getLogger(__name__)

PROBE_TEXT = (
    "The train left the harbour at dawn and reached the hills before noon. It rained while they "
    "climbed, and the lamps were lit after the last guest had come in from the yard."
)
GROWTH = 1.5
"""A prompt is checked if it is this much longer than any that was, so all checks cost little."""
LONGEST_CHECK = 5120
"""The most tokens of a prompt that are checked, which is well past a window of 4,096.

A plain pass can need memory for the square of its length.
"""
ENDS = 8
"""At how many of a prompt's last positions the logits are compared."""


@dataclass(frozen=True)
class Trial:
    """A test of an engine: how to run it, on which tokens, and the logits of a plain pass."""

    run: Callable[[Engine, Tokens], torch.Tensor]
    tokens: Tokens
    expected: torch.Tensor


class Selection:
    """Holds the fastest engine whose logits agree with those of a plain forward pass.

    It checks on a short text at load, and then on the job's own prompts as they get longer. A fault
    may show only far into a note, such as past a layer's window.
    """

    @torch.inference_mode()
    def __init__(self, model: PreTrainedModel, probe: Tokens) -> None:
        self._model = model
        self.engine: Engine
        self.disagreement: float | None = None
        self.checked_tokens = 0
        self.due: float = inf
        """The length from which a prompt is checked."""
        keep_soft_cap(model)
        if model.config.is_encoder_decoder:
            self.engine = Seq2SeqEngine(model)
            return
        drop_stray_window(model.config)
        self._own_attention = _attention_of(model)
        kinds: list[type[Engine]] = [TreeEngine, *engines_with_own_cache(model)]
        self._untried = iter(kinds)
        self._at_load = Trial(_exercise, probe, _exercise(PlainEngine(model), probe))
        self._take_next([self._at_load])

    @torch.inference_mode()
    def check(self, prompt: Tokens) -> None:
        """Test the engine on this prompt if a check is due, and take a slower one if it fails."""
        if len(prompt) < self.due:
            return
        prompt = prompt[:LONGEST_CHECK]
        try:
            trial = Trial(_read_ends, prompt, self._plain_ends(prompt))
        except torch.OutOfMemoryError:
            log.warning(
                "There is no memory to compare the fast path with a plain forward pass on %d "
                "tokens, so it is compared on half of them",
                len(prompt),
            )
            self.check(prompt[: len(prompt) // 2])
            self.due = inf
            return
        if self._passes(type(self.engine), trial):
            log.info(
                "On %d tokens, the %s path differs from a plain pass by %.1e",
                *(len(prompt), self.engine.name, self.disagreement),
            )
        else:
            self._take_next([self._at_load, trial])
            log.warning("The model now runs on the %s path", self.engine.name)

    def _take_next(self, trials: Sequence[Trial]) -> None:
        """Switch to the fastest untried engine that passes all trials, or else to the plain one."""
        self.engine = PlainEngine(self._model)
        for kind in self._untried:
            if all(self._passes(kind, trial) for trial in trials):
                self.engine = kind(self._model)
                return

    def _passes(self, kind: type[Engine], trial: Trial) -> bool:
        """Tell whether a kind of engine gives the trial's expected logits, and record the result.

        A new instance is tested, so that the conversations under way keep their state.
        """
        # Rounding alone moves the logits of a 16-bit or quantised model by a few percent.
        tolerance = 0.1 if self._rounds_coarsely else 1e-3
        length = len(trial.tokens)
        try:
            error = self._error(trial.run(kind(self._model), trial.tokens), trial.expected)
        except torch.OutOfMemoryError:
            raise
        except Exception as fault:  # An architecture can refuse in any way.
            reason = f"{type(fault).__name__}: {fault}"
        else:
            if error <= tolerance:
                self.disagreement, self.checked_tokens = error, length
                self.due = min(GROWTH * length, LONGEST_CHECK) if length < LONGEST_CHECK else inf
                return True
            reason = f"its logits differ from a plain pass by {error:.1%} on {length} tokens"
        log.warning("A slower path is used in place of the %s path: %s", kind.name, reason)
        self._model.set_attn_implementation(self._own_attention)
        self.disagreement, self.checked_tokens, self.due = None, 0, inf
        return False

    @property
    def _rounds_coarsely(self) -> bool:
        """Tell whether the model is quantised or computes in another dtype than float32."""
        return self._model.dtype != torch.float32 or getattr(self._model, "is_quantized", False)

    def _error(self, found: torch.Tensor, expected: torch.Tensor) -> float:
        """Return the relative error of the logits, as the root mean square or median over rows."""
        errors = _relative_errors(found, expected)
        # In 16 bits, rounding can give a token to another expert, which moves its whole row.
        has_experts = any("experts" in name for name, _ in self._model.named_modules())
        is_rough = has_experts and self._rounds_coarsely
        return float(errors.median() if is_rough else errors.square().mean().sqrt())

    def _plain_ends(self, prompt: Tokens) -> torch.Tensor:
        """Return the logits at a prompt's last `ENDS` positions, from a plain forward pass."""
        in_use = _attention_of(self._model)
        self._model.set_attn_implementation(self._own_attention)
        try:
            ids = torch.as_tensor(prompt, device=self._model.device)[None]
            output = self._model(input_ids=ids, use_cache=False, logits_to_keep=ENDS)
        finally:
            self._model.set_attn_implementation(in_use)
        logits: torch.Tensor = output.logits[0, -ENDS:]
        return logits.float()


def _attention_of(model: PreTrainedModel) -> dict[str, str]:
    """Return the attention implementation of each part of a model, so that it can be restored.

    A tower for sound or images may not take the attention of the text.
    """
    parts = {name: getattr(model.config, name, None) for name in model.config.sub_configs}
    parts[""] = model.config
    # A part that is only settings has none, which cannot be set again.
    return {
        name: part._attn_implementation or "eager"
        for name, part in parts.items()
        if part is not None
    }


def _exercise(engine: Engine, probe: Tokens) -> torch.Tensor:
    """Run a small test batch through an engine, and return all its logits.

    It has two turns of three conversations of unequal length, one of which stops replying early.
    """
    note, rest = np.array_split(probe, 2)
    prompts = [join(note, rest[skip :: skip + 1].tolist()) for skip in range(3)]
    words = rest.tolist()
    logits = [engine.start(prompts, []), engine.extend([0, 2], [words[:2], words[1:3]])]
    logits.append(engine.start([join(prompt, words[:4]) for prompt in prompts], words[:1]))
    return torch.cat(logits).float()


def _read_ends(engine: Engine, prompt: Tokens) -> torch.Tensor:
    """Return an engine's logits at a prompt's last `ENDS` positions.

    It reads as a job does: two prompts of unequal length at once, and then token by token.
    """
    first, steps = len(prompt) - ENDS + 1, ENDS // 2
    logits = [engine.start([prompt[:first], prompt[: first + steps]], [])]
    for place in range(first, first + steps - 1):
        logits.append(engine.extend([0, 1], [[prompt[place]], [prompt[place + steps]]]))
    return torch.stack(logits, dim=1).flatten(0, 1).float()


def _relative_errors(found: torch.Tensor, expected: torch.Tensor) -> torch.Tensor:
    """Return the relative error of each row of logits against the expected one.

    Rows are centred first, since a shift of a whole row changes no probability.
    """
    found, expected = (logits - logits.mean(-1, keepdim=True) for logits in (found, expected))
    errors: torch.Tensor = (found - expected).norm(dim=-1) / expected.norm(dim=-1)
    return errors
