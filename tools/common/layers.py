"""Building blocks. Plain convolution, ReLU and addition have fast INT8 kernels in every runtime."""

import torch
from torch import nn

Size = int | tuple[int, int]


def conv(inputs: int, outputs: int, stride: Size = 1, kernel: Size = 3, relu: bool = True) -> nn.Sequential:
    """Convolution and batch norm, which the export folds into one layer."""
    height, width = (kernel, kernel) if isinstance(kernel, int) else kernel
    layer = nn.Conv2d(inputs, outputs, kernel, stride, (height // 2, width // 2), bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), *([nn.ReLU(inplace=True)] if relu else []))


class Residual(nn.Module):
    """Two convolutions and a shortcut around them."""

    def __init__(self, channels: int, kernel: Size = 3, second_kernel: Size = 3) -> None:
        super().__init__()
        self.body = nn.Sequential(
            conv(channels, channels, kernel=kernel), conv(channels, channels, kernel=second_kernel, relu=False)
        )

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return torch.relu(features + self.body(features))
