"""The model and tokenizer that an entry of the config names."""

import logging
from typing import Any

import transformers
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from tempre.backends.gpus import report_idle_gpus
from tempre.backends.transformers.adapters import add_adapter
from tempre.backends.transformers.checkpoints import LOCAL, loading, read_model, require_weights
from tempre.backends.transformers.devices import can_use_gpu
from tempre.backends.transformers.quantizing import quantization_config
from tempre.backends.weights import ADAPTER_CONFIG, Weights
from tempre.config import Model

log = logging.getLogger(__name__)


def load_pretrained(
    settings: Model, weights: Weights
) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    """Load a model and its tokenizer, with the configured devices, quantisation and adapter."""
    source = weights.path()
    adapter = weights.adapter.path() if weights.adapter else None
    if not adapter and (source / ADAPTER_CONFIG).is_file():
        log.warning("'%s' holds an adapter, which is applied only as its 'adapter'", settings.id)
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
