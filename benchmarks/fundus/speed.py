"""Time screening on one thread against plain decoding of the same files, and measure a batch's memory."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from PIL import Image

from benchmarks.fundus.scoring import MEDCORE, labelled_rows
from medcore.fundus.photograph import analyse_file
from medcore.fundus.result import Method
from training.data import shared_data

FRAMES = ((3072, 2048), (1536, 1024), (6000, 4000))
PHOTOGRAPHS = 10
BATCHES = (20, 300)


def _write_frames(folder: Path, size: tuple[int, int]) -> list[Path]:
    """Save Drishti-GS photographs as a camera with frames of `size` would."""
    source, paths = shared_data() / "fundus" / "drishti_gs", []
    for name in labelled_rows(source)["image"][:PHOTOGRAPHS]:
        photo = Image.open(source / "images" / name).convert("RGB")
        photo = photo.resize((photo.width * size[1] // photo.height, size[1]), Image.Resampling.BICUBIC)
        frame = Image.new("RGB", size)
        frame.paste(photo, ((size[0] - photo.width) // 2, 0))
        paths.append(folder / f"{size[0]}-{name}")
        frame.save(paths[-1], quality=95)
    return paths


def _cpu_ms(work: Callable[[Path], object], paths: list[Path], rounds: int = 3) -> float:
    """Return the mean over files of the best of `rounds`."""

    def once(path: Path) -> float:
        began = time.process_time()
        work(path)
        return time.process_time() - began

    return 1000 * float(np.min([[once(path) for path in paths] for _ in range(rounds)], axis=0).mean())


def _command(paths: list[Path], count: int, folder: Path) -> tuple[float, float]:
    """Return the CPU seconds and peak megabytes of the command on `count` files."""
    batch = folder / f"batch-{count}"
    batch.mkdir()
    for number in range(count):
        (batch / f"{number}.jpg").hardlink_to(paths[number % len(paths)])
    process = subprocess.Popen([MEDCORE, "fundus", batch, "--out", folder / f"out-{count}"])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("The command failed.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    cv2.setNumThreads(1)
    rows = []
    with tempfile.TemporaryDirectory() as temporary:
        for size in FRAMES:
            paths = _write_frames(Path(temporary), size)
            decoding = _cpu_ms(lambda path: np.asarray(Image.open(path)), paths)
            times = {"decoding alone": decoding}
            times["network"] = _cpu_ms(lambda path: analyse_file(path.read_bytes()), paths)
            if size == FRAMES[0]:
                times["superpixel"] = _cpu_ms(
                    lambda p: analyse_file(p.read_bytes(), Method.SUPERPIXEL), paths, 2
                )
                (short, short_mb), (long, long_mb) = (_command(paths, n, Path(temporary)) for n in BATCHES)
                each = (long - short) / (BATCHES[1] - BATCHES[0])
                times["command, each further file"] = 1000 * each
                print(f"The command starts in {short - each * BATCHES[0]:.2f} CPU s.")
                print(f"Peak memory for {BATCHES} files: {short_mb:.0f} and {long_mb:.0f} MB.")
            rows += [(f"{size[0]}×{size[1]}", name, ms, ms / decoding) for name, ms in times.items()]
    print(
        pd.DataFrame(rows, columns=["JPEG", "Path", "CPU ms", "× decoding"]).round(2).to_string(index=False)
    )


if __name__ == "__main__":
    main()
