"""Faster linear layers for the last few replies of a batch, on a processor."""

import torch
from torch import Tensor, nn

FEW_ROWS = range(2, 5)


class FewRowsLinear(nn.Linear):
    """MKL multiplies two to four float32 rows about twice as fast with the weights on the left."""

    def forward(self, input: Tensor) -> Tensor:
        if input.numel() // self.in_features not in FEW_ROWS:
            return super().forward(input)
        output = (self.weight @ input.reshape(-1, self.in_features).T).T.contiguous()
        if self.bias is not None:
            output += self.bias
        return output.view(*input.shape[:-1], -1)


def speed_up_few_rows(model: nn.Module) -> None:
    for module in model.modules():
        if type(module) is not nn.Linear:
            continue
        if module.weight.is_cpu and module.weight.dtype == torch.float32:
            module.__class__ = FewRowsLinear
