"""Faster linear layers on an x86 CPU."""

from collections import Counter
from typing import Any

import torch
from torch import Tensor, nn

ROWS = 256
"""The number of input rows for which oneDNN lays out the weights. Any other works too."""


class PackedLinear(nn.Module):
    """A linear layer whose weights are laid out once for oneDNN, and not at each call as by MKL."""

    def __init__(self, layer: Any) -> None:
        super().__init__()
        self.in_features, self.out_features = layer.in_features, layer.out_features
        self.bias = layer.bias
        self._packed = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), ROWS)

    @property
    def weight(self) -> Tensor:
        """Return the unpacked weight, for the few architectures that read it themselves."""
        weight: Tensor = self._packed.to_dense()
        return weight

    def forward(self, input: Tensor) -> Tensor:
        product = torch.ops.mkldnn._linear_pointwise
        output: Tensor = product(input, self._packed, self.bias, "none", [], "")
        return output


def pack_linear_layers(model: nn.Module) -> None:
    """Replace the model's linear layers on the CPU with faster ones, packed for oneDNN.

    They are replaced one by one, so that only one layer is ever held twice.
    """
    if not (torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available()):
        return
    uses = Counter(id(weight) for _, weight in model.named_parameters(remove_duplicate=False))
    for name in [name for name, module in model.named_modules() if _can_be_packed(module)]:
        layer = model.get_submodule(name)
        # peft reads its weights at every call. Weights that are also the embeddings must stay.
        if "lora_" not in name and uses[id(layer.weight)] == 1:
            model.set_submodule(name, PackedLinear(layer))


def _can_be_packed(module: nn.Module) -> bool:
    """Tell whether a module is a plain linear layer on the CPU, in a dtype that oneDNN supports.

    A layer that a device map has hooked must stay itself.
    """
    if type(module) is not nn.Linear or hasattr(module, "_hf_hook") or not module.weight.is_cpu:
        return False
    if module.weight.dtype == torch.bfloat16:
        return bool(torch.ops.mkldnn._is_mkldnn_bf16_supported())
    return module.weight.dtype == torch.float32
