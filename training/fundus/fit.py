"""The loss and the training loop, for any of the networks."""

import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from training.fundus.examples import Example, locator_example, outliner_example
from training.fundus.models import Segmenter
from training.fundus.samples import SETS, Sample
from training.fundus.teacher import Teacher

BATCH = {"locator": 16, "teacher": 8, "outliner": 16}
PEAK_RATE = 1.5e-3
TRANSFORMER_RATE = 5e-5
AVERAGE_EVERY = 8  # steps between updates of the averaged weights
REPORT_EVERY = 500
GLAUCOMA_OVERSAMPLING = 3.5  # in REFUGE, where one eye in ten has it
# Each of the SETS' share of a stage's batches.
SHARES = {
    "locator": (0.14, 0.14, 0.14, 0.42, 0.16),
    "teacher": (0.30, 0.42, 0.08, 0.13, 0.07),
    "outliner": (0.22, 0.31, 0.08, 0.26, 0.13),
}


def _chances(samples: list[Sample], shares: tuple[float, ...]) -> np.ndarray:
    sources = np.array([sample.source for sample in samples])
    rare = (sources == "refuge_crops") & [sample.glaucoma for sample in samples]
    chances = np.where(rare, GLAUCOMA_OVERSAMPLING, 1.0)
    for source in set(sources):
        chances[sources == source] *= shares[SETS.index(source)] / chances[sources == source].sum()
    return chances / chances.sum()


def _vertical_ratio(masks: Tensor) -> Tensor:
    heights = masks.amax(3).sum(2)
    return heights[:, 1] / (heights[:, 0] + 1)


def _loss(model: nn.Module, examples: list[Example]) -> Tensor:
    """Cross-entropy and Dice on both masks, the CDR's error, and the two labels."""
    images, masks, cup_weight, side, fundus, school = (
        torch.from_numpy(np.array(column)).float() for column in zip(*examples, strict=True)
    )
    with torch.autocast("cpu"):
        logits, labels = model(images.permute(0, 3, 1, 2))
    truth = functional.avg_pool2d(masks.permute(0, 3, 1, 2), 2).contiguous() / 255
    cups = logits[:, 1:]  # only the teacher has one for each school
    logits = torch.stack([logits[:, 0], cups[range(len(cups)), school.long() % cups.shape[1]]], 1)
    logits = functional.interpolate(logits, truth.shape[2:], mode="bilinear")
    found = logits.sigmoid()
    entropy = functional.binary_cross_entropy_with_logits(logits, truth, reduction="none").mean((2, 3))
    dice = 1 - (2 * (found * truth).sum((2, 3)) + 5) / ((found.square() + truth.square()).sum((2, 3)) + 5)
    disc, cup = (2 * entropy + dice).unbind(1)
    ratio = (_vertical_ratio(found) - _vertical_ratio(truth)).abs() * (truth[:, 0].amax((1, 2)) > 0.5)
    eye = functional.binary_cross_entropy_with_logits(labels[:, 0], 0.5 + 0.48 * side, side.abs())
    subject = functional.binary_cross_entropy_with_logits(labels[:, 1], fundus)
    return (disc + cup_weight * (cup + 0.5 * ratio)).mean() + 0.05 * eye + 0.1 * subject


def _rate(progress: float) -> float:
    """Warm up, then fall along a cosine to a fiftieth of the peak."""
    return 0.02 + 0.98 * min(progress / 0.04, (1 + np.cos(np.pi * progress)) / 2)


def _model(stage: str, start: Path | None) -> nn.Module:
    if stage == "teacher":
        return Teacher()
    model = Segmenter(stage).to(memory_format=torch.channels_last)
    if start:
        model.load_state_dict(torch.load(start))
        # The first layers have settled by now, and their gradients cost a fifth of each step.
        for settled in (model.stem, model.blocks[0], model.blocks[1][0]):
            settled.requires_grad_(False)
    return model


def _optimiser(model: nn.Module) -> torch.optim.AdamW:
    groups = defaultdict(list)
    for name, parameter in model.named_parameters():
        if parameter.requires_grad:
            groups[TRANSFORMER_RATE if name.startswith("encoder.") else PEAK_RATE].append(parameter)
    rated = [{"params": parameters, "lr": rate} for rate, parameters in groups.items()]
    return torch.optim.AdamW(rated, weight_decay=0.03, fused=True)


def fit(stage: str, samples: list[Sample], steps: int, out: Path, start: Path | None = None) -> None:
    """Train `stage` on `samples`, and save the running average of its weights to `out`."""
    torch.manual_seed(0)
    rng, model = np.random.default_rng(steps), _model(stage, start)
    decay = 1 - AVERAGE_EVERY / max(0.08 * steps, 2 * AVERAGE_EVERY)
    average = AveragedModel(model, multi_avg_fn=get_ema_multi_avg_fn(decay), use_buffers=True)
    optimiser = _optimiser(model)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: _rate(step / steps))
    draw = locator_example if stage == "locator" else outliner_example
    chances = _chances(samples, SHARES[stage])
    began, losses = time.monotonic(), []
    for step in range(1, steps + 1):
        rows = rng.choice(len(samples), BATCH[stage], p=chances)
        loss = _loss(model, [draw(rng, samples[row]) for row in rows])
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
        if step % AVERAGE_EVERY == 0:
            average.update_parameters(model)
        if step % REPORT_EVERY == 0 or step == steps:
            print(f"{step} steps, {time.monotonic() - began:.0f} s, loss {np.mean(losses):.4f}", flush=True)
            losses.clear()
    torch.save(average.module.state_dict(), out)
