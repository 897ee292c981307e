"""Time and peak memory of a process, or of one action inside a server."""

import statistics
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import psutil

REPEATS = 3
_SAMPLE_S = 0.005


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def watched(pid: int, timed: Callable[[], float]) -> Cost:
    """Return the seconds that `timed` reports, and the most memory that the process held meanwhile."""
    process, done, peak = psutil.Process(pid), threading.Event(), 0

    def sample() -> None:
        nonlocal peak
        try:
            while not done.wait(_SAMPLE_S) or not peak:
                peak = max(peak, process.memory_info().rss)
        except psutil.NoSuchProcess:
            return

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        taken = timed()
    finally:
        done.set()
        sampler.join()
    return Cost(taken, peak / 1e6)


def median(measure: Callable[[], Cost]) -> Cost:
    costs = [measure() for _ in range(REPEATS)]
    return Cost(statistics.median(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))


def of_process(command: Sequence[object], *, refused: bool = False, self_timed: bool = False) -> Cost:
    """Run a command. A `self_timed` one prints its own seconds, which leave out its start-up."""
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:

        def finish() -> float:
            output, errors = process.communicate()
            if bool(process.returncode) != refused or b"Traceback" in errors:
                raise RuntimeError(f"{command} gave {process.returncode}: {errors.decode()}")
            return float(output) if self_timed else time.perf_counter() - start

        return watched(process.pid, finish)
