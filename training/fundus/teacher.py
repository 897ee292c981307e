"""A larger network that learns each school's way of drawing a cup, and labels every disc midway between them.

Drishti-GS's experts draw a cup larger than REFUGE's do. A network given both can only guess the school from
the camera's look, which on a new camera is noise.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from medcore.fundus.inputs import CROP_DIAMETERS, Square, window
from training.fundus.models import DISC_MARGIN_PX, standardise
from training.fundus.samples import SCHOOLS, Sample

ENCODER = "vit_small_patch14_dinov2.lvd142m"
PATCHES = 12  # along a side
FROZEN_BLOCKS = 3
CELLS = 4  # of the output, along a patch's side
CHANNELS = 16
_REFLECTIONS = ((), (2,), (3,), (2, 3))


class Teacher(nn.Module):
    """RGB in 0-255 to logits for the disc and for each school's cup, and (right eye, fundus) logits."""

    def __init__(self, pretrained: bool = True) -> None:
        super().__init__()
        self.encoder: Any = timm.create_model(ENCODER, pretrained=pretrained, img_size=14 * PATCHES)
        self.encoder.requires_grad_(False)
        for block in self.encoder.blocks:
            block.attn.fused_attn = False  # its bfloat16 backward pass is slow on a CPU
        self.encoder.blocks[FROZEN_BLOCKS:].requires_grad_(True)
        self.cells = nn.Linear(self.encoder.embed_dim, CHANNELS * CELLS**2)
        self.merge = nn.Sequential(nn.GELU(), nn.Conv2d(CHANNELS, CHANNELS, 3, padding=1), nn.GELU())
        self.masks = nn.Conv2d(CHANNELS, 2 + max(SCHOOLS.values()), 3, padding=1)
        self.labels = nn.Linear(self.encoder.embed_dim, 2)

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        images = functional.interpolate(standardise(images, DISC_MARGIN_PX), 14 * PATCHES, mode="bilinear")
        tokens = self.encoder.forward_features(images)
        cells = self.cells(tokens[:, 1:]).transpose(1, 2).unflatten(2, (PATCHES, PATCHES))
        features = self.merge(functional.pixel_shuffle(cells, CELLS)).float()
        with torch.autocast("cpu", enabled=False):
            return 4 * self.masks(features), self.labels(tokens.float().mean(1))


def with_consensus(samples: list[Sample], checkpoint: Path) -> list[Sample]:
    """Give each sample the mean of the cups that the schools would draw on it."""
    teacher = Teacher(pretrained=False).eval()
    teacher.load_state_dict(torch.load(checkpoint))
    return [replace(sample, consensus=_cup(teacher, sample)) for sample in samples]


def _cup(teacher: Teacher, sample: Sample) -> np.ndarray:
    patch = sample.patch
    x, y = patch.centre + 0.5
    square = Square(x, y, patch.size.mean() * CROP_DIAMETERS)
    crop = torch.from_numpy(window(patch.image, square)).permute(2, 0, 1)[None].float()
    with torch.no_grad(), torch.autocast("cpu"):
        views = teacher(torch.cat([crop.flip(axes) for axes in _REFLECTIONS]))[0].split(1)
    upright = torch.cat([view.flip(axes) for view, axes in zip(views, _REFLECTIONS, strict=True)])
    logits = upright[:, 1:].mean((0, 1)).numpy()
    step = square.side / len(logits)
    to_patch = np.column_stack([np.eye(2) * step, patch.centre - (square.side - step) / 2])
    placed = cv2.warpAffine(logits, to_patch, patch.image.shape[:2], borderValue=(-10,))
    return (patch.masks[..., 0] / (1 + np.exp(-placed))).round().astype(np.uint8)
