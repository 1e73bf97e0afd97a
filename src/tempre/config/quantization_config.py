"""A model's `quantization`: the options of transformers, or a short name for the usual ones."""

import json
import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

FOUR_BITS = {"load_in_4bit": True, "bnb_4bit_quant_type": "nf4", "bnb_4bit_use_double_quant": True}
EIGHT_BITS = {"load_in_8bit": True}
SHORT_NAMES = {"4bit": FOUR_BITS, "nf4": FOUR_BITS, "8bit": EIGHT_BITS, "int8": EIGHT_BITS}


def short_name(options: dict[str, Any]) -> str:
    """Return the short name of quantization options, such as `4bit`, or else their JSON."""
    names = [name for name, each in SHORT_NAMES.items() if each == options]
    return names[0] if names else json.dumps(options, sort_keys=True)


def _options(value: object) -> object:
    """Return the quantization options that a short name stands for, or check given ones.

    The journal's key holds the options, so a name and its options share their replies.
    """
    if not isinstance(value, dict):
        name = re.sub(r"[ _-]|s$", "", str(value).lower())
        if name not in SHORT_NAMES:
            raise ValueError("write 4bit, 8bit, or the options of a quantization config")
        return SHORT_NAMES[name]
    if not any(map(value.get, ("quant_method", "load_in_4bit", "load_in_8bit"))):
        raise ValueError("the options need 'quant_method', 'load_in_4bit' or 'load_in_8bit'")
    return value


Quantization = Annotated[
    dict[str, Any],
    BeforeValidator(_options, json_schema_input_type=Literal["4bit", "8bit"] | dict[str, Any]),
]
