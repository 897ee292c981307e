"""Time each analysis on a small and on large photographs: `python -m benchmarks.cosmesis_photo.speed`."""

import statistics
import time
import timeit
from collections.abc import Callable

import cv2
import numpy as np
import pandas as pd

from medcore.cosmesis import photo
from medcore.cosmesis.photo.phantom import example

WIDTHS = (1600, 4000, 8000)  # 2, 12 and 48 megapixels
REPEATS = 5


def seconds(width: int) -> dict[str, float]:
    """Return the median CPU time of each function on the example, enlarged to `width`."""
    drawn = example()
    zoom = width / drawn.image.shape[1]
    image = np.asarray(cv2.resize(drawn.image, None, fx=zoom, fy=zoom), np.uint8)
    landmarks = drawn.landmarks.mapped(lambda points: points * zoom)
    contour, scar = landmarks.left.contour, [(x * zoom, y * zoom) for x, y in drawn.scar]
    calls: dict[str, Callable[[], object]] = {
        "propose": lambda: photo.propose(image),
        "retrace": lambda: photo.retrace(image, contour[0], contour[-1], contour),
        "compare_colour": lambda: photo.compare_colour(image, landmarks, drawn.treated),
        "measure_scar": lambda: photo.measure_scar(image, scar, 0.05 / zoom),
    }
    return {
        name: statistics.median(timeit.repeat(call, timer=time.process_time, number=1, repeat=REPEATS))
        for name, call in calls.items()
    }


def main() -> None:
    print(pd.DataFrame({f"{0.75e-6 * width**2:.0f} MP, CPU s": seconds(width) for width in WIDTHS}).round(3))


if __name__ == "__main__":
    main()
