"""The language model under an adapter: loading it, and finding it again from the adapter."""

from pathlib import Path
from textwrap import shorten
from typing import Any

import numpy as np
import torch
import transformers

from tempre.backends.transformers.attention_windows import drop_stray_window, layer_windows
from tempre.backends.transformers.checkpoints import loading, read_model, require_weights
from tempre.backends.transformers.engine import Tokens
from tempre.backends.transformers.engine_selection import PROBE_TEXT
from tempre.backends.transformers.tree_engine import prepare_heap
from tempre.backends.weights import ADAPTER_CONFIG, Weights, check_adapter, fetch, local_folder
from tempre.config import Supervised
from tempre.errors import TempreError
from tempre.supervised import hardware
from tempre.supervised.checkpoint_reader import CheckpointReader
from tempre.supervised.lora.forest_attention import ATTENTION, last_logits
from tempre.supervised.lora.token_forest import Forest, pack
from tempre.util.files import read_stored, write_json

ACTIVATIONS_OF_A_STEP = 2**31 - 1
"""The most bytes that glibc can be told to keep, so that the next step needs no fresh pages."""


def load_base(reader: CheckpointReader) -> Any:
    """Load the frozen language model onto its device, set up to attend over packed prompts.

    It is not trained, so it needs no copy in float32.
    """
    system = reader.system
    device = hardware.choose_device(system)
    options = {"dtype": hardware.precision_on(device, system), "device_map": device}
    with loading(system.id):
        model, missing = read_model(transformers.AutoModelForCausalLM, reader.source, **options)
    require_weights(system.id, missing)
    drop_stray_window(model.config)
    prepare_heap(ACTIVATIONS_OF_A_STEP)
    probe = np.array(reader.tokenizer.encode(PROBE_TEXT), dtype=np.int64)
    try:
        _use_forest_attention(model, probe)
    except torch.OutOfMemoryError:
        raise TempreError(
            f"'{system.id}' leaves no memory on the GPU for a short prompt; choose a smaller model "
            "or a larger 'gpu_model'"
        ) from None
    except Exception as cause:  # An architecture can refuse in any way.
        raise TempreError(
            f"the kind lora cannot train '{system.id}', in which the pairs of a note cannot share "
            f"one pass: {shorten(str(cause), 200)}"
        ) from None
    return model


@torch.no_grad()
def _use_forest_attention(model: Any, probe: Tokens) -> None:
    """Switch the model to attention over packed prompts, and check that its logits stay equal."""
    layer_windows(model.config)
    if getattr(model, "_is_stateful", False):
        raise NotImplementedError("it has recurrent layers, which ignore an attention mask")
    if not model.is_backend_compatible():
        raise NotImplementedError("transformers cannot replace its attention")
    note, rest = np.array_split(probe, 2)
    prompts = [np.concatenate([note, rest[skip :: skip + 1]]) for skip in range(5)]
    alone = (torch.tensor(prompt, device=model.device)[None] for prompt in prompts)
    expected = torch.stack([model(ids, use_cache=False).logits[0, -1].float() for ids in alone])
    model.set_attn_implementation(ATTENTION)
    found = last_logits(model, Forest(*(each.to(model.device) for each in pack(prompts))))
    found, expected = (logits - logits.mean(dim=1, keepdim=True) for logits in (found, expected))
    # The median, since rounding to 16 bits can give one token to another expert.
    error = float(((found - expected).norm(dim=1) / expected.norm(dim=1)).median())
    if not error <= (1e-3 if model.dtype == torch.float32 else 0.1):
        raise NotImplementedError(f"its logits would differ from a plain pass by {error:.1%}")


def record_base_model(base: Weights, adapter: Path) -> None:
    """Write into an adapter's config where its base model is now, and at which revision."""
    named = {"base_model_name_or_path": base.source, "revision": base.revision}
    write_json(read_stored(adapter / ADAPTER_CONFIG) | named, adapter / ADAPTER_CONFIG)


def find_base(system: Supervised, adapter: Path) -> Path:
    """Return the folder of the very model that the adapter was trained on."""
    check_adapter(str(adapter), adapter)
    config = read_stored(adapter / ADAPTER_CONFIG)
    source, revision = config["base_model_name_or_path"], config["revision"]
    if not Path(source).is_absolute():
        return Weights(source, revision).path()
    for folder in Path(source), local_folder(system.checkpoint, Path()):
        if folder and folder.is_dir() and fetch(system.checkpoint, folder).revision == revision:
            return folder
    raise TempreError(
        f"the adapter in {adapter} was trained on the model in {source}, which has moved or "
        "changed; give its present folder as 'id', and use `tempre run` again"
    )
