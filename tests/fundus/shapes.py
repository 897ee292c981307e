"""Drawn discs and cups whose measures are known."""

from dataclasses import replace

import numpy as np

from medcore.fundus.result import EyeResult, Method

SIZE = (400, 300)


def ellipse(width, height, x=200, y=150):
    angles = np.linspace(0, 2 * np.pi, 144, endpoint=False)
    return np.column_stack([x + width / 2 * np.cos(angles), y + height / 2 * np.sin(angles)])


def eye_with(vcdr, margin=0.05, right=0, down=0):
    """A disc 100 pixels across, with a round cup moved `right` and `down` from its centre."""
    cup = ellipse(100 * vcdr, 100 * vcdr, 200 + right, 150 + down)
    result = EyeResult.from_outlines(SIZE, Method.NETWORK, ellipse(100, 100), cup)
    return replace(result, vcdr_interval=(vcdr - margin, vcdr + margin) if margin else None)
