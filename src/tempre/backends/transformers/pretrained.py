"""The model and tokenizer that an entry of the config names, quantized or with its adapter."""

import logging
from inspect import signature
from pathlib import Path
from typing import Any

import torch
import transformers
from transformers import PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerBase
from transformers.quantizers.auto import AutoQuantizationConfig

from tempre.backends.gpus import report_idle_gpus
from tempre.backends.transformers.checkpoints import (
    LOCAL,
    loading,
    read_model,
    require_extra,
    require_weights,
)
from tempre.backends.transformers.devices import can_use_gpu
from tempre.backends.weights import ADAPTER_CONFIG, Weights
from tempre.config import Model
from tempre.errors import TempreError

log = logging.getLogger(__name__)


def load_pretrained(
    settings: Model, weights: Weights
) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    """Load a model and its tokenizer, with the configured devices, quantisation and adapter."""
    source = weights.path()
    adapter = weights.adapter.path() if weights.adapter else None
    if not adapter and (source / ADAPTER_CONFIG).is_file():
        log.warning(
            "'%s' also holds an adapter, which is ignored. To apply it, name it as 'adapter'",
            settings.id,
        )
    with loading(settings.id):
        config = transformers.AutoConfig.from_pretrained(source, **LOCAL)
    kind: Any = transformers.AutoModelForCausalLM
    if config.is_encoder_decoder:
        kind = transformers.AutoModelForSeq2SeqLM

    has_gpus = settings.gpus and settings.device_map != "cpu" and can_use_gpu()
    device_map = settings.device_map or ("auto" if has_gpus else "cpu")
    options = {"dtype": settings.dtype, "device_map": device_map}
    if settings.quantization:
        options["quantization_config"] = quantization_config(settings, config)
    # An adapter was trained with the tokenizer and the chat template that were saved with it.
    vocabulary = adapter if adapter and (adapter / "tokenizer_config.json").is_file() else source
    with loading(settings.id):
        model, missing = read_model(kind, source, **options)
        tokenizer = transformers.AutoTokenizer.from_pretrained(vocabulary, config=config, **LOCAL)
    require_weights(settings.id, missing)
    offloaded = {"cpu", "disk"} & set(getattr(model, "hf_device_map", {}).values())
    if has_gpus and not settings.device_map and (offloaded or model.device.type == "cpu"):
        report_idle_gpus(
            f"'{settings.id}' does not fit on its GPUs, and the layers that are left over would "
            "make it many times slower. Give it more 'gpus' or a 'quantization', or accept that "
            "with 'device_map: auto'"
        )
    if adapter:
        add_adapter(model, adapter, settings)
    return model, tokenizer


def quantization_config(settings: Model, checkpoint: PreTrainedConfig) -> Any:
    """Build transformers' quantisation config from the model's `quantization` options.

    It refuses what transformers would pass over with a warning at most.
    """
    options = dict(settings.quantization or {})
    parts = (checkpoint, checkpoint.get_text_config(decoder=True))
    if any(getattr(part, "quantization_config", None) for part in parts):
        raise TempreError(f"'{settings.id}' is quantised already; remove its 'quantization'")
    if options.get("load_in_4bit") or options.get("load_in_8bit"):
        require_extra("bitsandbytes", "quantization", "'quantization'")
    if options.get("load_in_4bit"):
        # It would compute in float32, which is several times slower on a GPU.
        options.setdefault("bnb_4bit_compute_dtype", _dtype(settings, checkpoint))
    with loading(settings.id):
        config = AutoQuantizationConfig.from_dict(options)
    known = {"quant_method", *signature(type(config)).parameters}
    if unknown := sorted(options.keys() - known):
        raise TempreError(f"'quantization': {type(config).__name__} has no option '{unknown[0]}'")
    return config


def _dtype(settings: Model, checkpoint: PreTrainedConfig) -> object:
    """Return the dtype in which the model computes, taking the checkpoint's for `auto`."""
    return (checkpoint.dtype or torch.float32) if settings.dtype == "auto" else settings.dtype


def add_adapter(model: PreTrainedModel, folder: Path, settings: Model) -> None:
    """Load a LoRA adapter onto the model in place, as layers beside the model's own.

    Merging it would round small changes away in 16 bits or less, and would change both of two tied
    layers.
    """
    require_extra("peft", "lora", "'adapter'")
    import peft

    name = str(settings.adapter)
    with loading(name):
        config: Any = peft.PeftConfig.from_pretrained(str(folder))
    # The other kinds act on the input in peft's own forward pass, which the engines do not call.
    if config.peft_type != peft.PeftType.LORA or config.alora_invocation_tokens:
        raise TempreError(
            f"the adapter '{name}' is not a plain LoRA, which is the only kind that tempre runs; "
            "merge it into its base model with peft, and give the result as 'id'"
        )
    trained_on = Path(config.base_model_name_or_path or settings.id).name
    if trained_on != Path(settings.id).name:
        log.warning("The adapter '%s' was made for '%s', not '%s'", name, trained_on, settings.id)
    config.inference_mode = True
    with loading(name):
        wrapper = peft.PeftModel(model, config)
        found = wrapper.load_adapter(str(folder), "default", strict_adapter_check="ignore")
    # peft would only warn, and then the base model would answer under the adapter's name.
    if misfits := [*found.missing_keys, *found.unexpected_keys]:
        raise TempreError(
            f"the adapter '{name}' does not fit '{settings.id}': {len(misfits)} weights are "
            f"missing or unexpected, such as {min(misfits)}; give the adapter's base model as 'id'"
        )
    model.eval()
