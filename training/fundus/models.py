"""The two networks: a MobileNetV3 encoder under a light pyramid decoder."""

from typing import Any

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

ENCODERS = {"locator": "mobilenetv3_small_100.lamb_in1k", "outliner": "mobilenetv3_large_100.ra_in1k"}
DECODER_CHANNELS = 32
DISC_MARGIN_PX = 28  # standardising on the disc's own colours makes a tight crop read like a whole photograph
BLACK_SUM = 24.0  # R + G + B under which a pixel counts less and less as retina
SPREAD_FLOOR = 2.0  # grey levels; keeps a saturated channel from being blown up into noise


class _DepthwiseFunction(torch.autograd.Function):
    """A frozen depthwise convolution whose backward pass is another forward one.

    PyTorch's own bfloat16 backward kernel for it takes two thirds of a training step on a CPU.
    """

    @staticmethod
    def forward(ctx: Any, features: Tensor, weight: Tensor, stride: int) -> Tensor:
        ctx.weight, ctx.stride, ctx.shape = weight, stride, features.shape
        return functional.conv2d(features, weight, None, stride, weight.shape[-1] // 2, groups=len(weight))

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        gradient, weight = gradients[0], ctx.weight
        if ctx.stride > 1:
            spread = torch.empty(ctx.shape, dtype=gradient.dtype, memory_format=torch.channels_last).zero_()
            spread[:, :, :: ctx.stride, :: ctx.stride] = gradient
            gradient = spread
        padding = weight.shape[-1] // 2
        return (
            functional.conv2d(gradient, weight.flip(2, 3), None, 1, padding, groups=len(weight)),
            None,
            None,
        )


class FrozenDepthwise(nn.Conv2d):
    """A depthwise convolution that keeps its ImageNet filters."""

    def forward(self, input: Tensor) -> Tensor:
        if not self.training:
            return super().forward(input)
        return _DepthwiseFunction.apply(input, self.weight.to(input.dtype), self.stride[0])


def _convolution(inputs: int, outputs: int, size: int) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size, padding=size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def standardise(images: Tensor, margin: int) -> Tensor:
    """Give each channel mean 0 and spread 1 over the retina that lies inside `margin` pixels."""
    size = images.shape[-1]
    inner = images[:, :, margin : size - margin : 2, margin : size - margin : 2]
    weight = (inner.sum(1, keepdim=True) / BLACK_SUM).clamp(0.001, 1)
    weight = weight / weight.sum((2, 3), keepdim=True)
    mean = (inner * weight).sum((2, 3), keepdim=True)
    spread = ((inner - mean).square() * weight).sum((2, 3), keepdim=True).sqrt()
    return ((images - mean) / (spread + SPREAD_FLOOR)).clamp(-4, 5)


class Segmenter(nn.Module):
    """RGB in 0-255 to disc and cup logits at a quarter of the size, and (right eye, fundus) logits."""

    def __init__(self, stage: str, pretrained: bool = True) -> None:
        super().__init__()
        encoder: Any = timm.create_model(ENCODERS[stage], pretrained=pretrained)
        self.stem = nn.Sequential(encoder.conv_stem, encoder.bn1)
        self.blocks = encoder.blocks[:-1]
        for module in self.blocks.modules():
            if isinstance(module, nn.Conv2d) and module.groups > 1:
                module.__class__ = FrozenDepthwise
                module.weight.requires_grad = False
        self.margin = DISC_MARGIN_PX if stage == "outliner" else 0
        with torch.no_grad():
            widths = [level.shape[1] for level in self.eval()._pyramid(torch.zeros(1, 3, 64, 64))]
        self.lateral = nn.ModuleList(_convolution(width, DECODER_CHANNELS, 1) for width in widths)
        self.merge = nn.ModuleList(_convolution(DECODER_CHANNELS, DECODER_CHANNELS, 3) for _ in widths[1:])
        self.masks = nn.Conv2d(DECODER_CHANNELS, 2, 3, padding=1)
        self.labels = nn.Sequential(nn.Linear(widths[0], 64), nn.ReLU(), nn.Linear(64, 2))
        self.train()

    def _pyramid(self, images: Tensor) -> list[Tensor]:
        """Return the deepest features at strides 32, 16, 8 and 4."""
        features, levels = self.stem(images), {}
        for block in self.blocks:
            features = block(features)
            levels[int(features.shape[-1])] = features
        return [levels[size] for size in sorted(levels)[:4]]

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        levels = self._pyramid(standardise(images, self.margin))
        features = self.lateral[0](levels[0])
        for level, lateral, merge in zip(levels[1:], list(self.lateral)[1:], self.merge, strict=True):
            features = merge(lateral(level) + functional.interpolate(features, scale_factor=2.0))
        features = features.float()
        with torch.autocast("cpu", enabled=False):
            return self.masks(features), self.labels(levels[0].float().mean((2, 3)))
