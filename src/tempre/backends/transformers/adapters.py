"""Putting a LoRA adapter on a model, through peft."""

import logging
from pathlib import Path
from typing import Any

from transformers import PreTrainedModel

from tempre.backends.transformers.checkpoints import loading, require_extra
from tempre.config import Model
from tempre.errors import TempreError

log = logging.getLogger(__name__)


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
            f"the adapter '{name}' is no plain LoRA, which is the only kind that runs"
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
            f"missing or have no place, such as {min(misfits)}"
        )
    model.eval()
