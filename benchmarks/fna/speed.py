"""FNA timings against their targets: python -m benchmarks.fna.speed"""

import os
import subprocess
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from benchmarks import harness
from benchmarks.fna.solver import solve_with_clarabel
from medcore.fna import MalignancyClassifier, SCHClassifier
from medcore.fna.arrays import Flags, Floats
from medcore.fna.example import public_cases
from medcore.fna.features import LENGTH_POWER, NAMES, magnified
from medcore.fna.hyperspheres import rbf_kernel
from medcore.fna.selection import select_features

Row = tuple[str, str, str]  # what, measured, target
_PASSWORD = "a benchmark password"


def many_masses(count: int, seed: int = 0) -> tuple[Floats, Flags]:
    """Return distinct sound masses: public ones, with size and shape moved by a few percent."""
    rng = np.random.default_rng(seed)
    features, malignant = public_cases()
    rows = rng.integers(len(features), size=count)
    shapes = np.tile(rng.lognormal(0, 0.05, (count, 10)), 3) ** (LENGTH_POWER == 0)
    return magnified(features[rows] * shapes, rng.lognormal(0, 0.05, count)), malignant[rows]


def as_csv(features: Floats) -> bytes:
    return pd.DataFrame(features, columns=NAMES).to_csv(index_label="id", float_format="%.5g").encode()


def best_time(work: Callable[[], object], repeats: int) -> float:
    return min(timeit.repeat(work, number=1, repeat=repeats))


def fitting() -> Iterator[Row]:
    features, malignant = public_cases()
    chosen = np.random.default_rng(0).permutation(len(features))[:250]
    rows, positive = scale(features[chosen]), malignant[chosen]
    kernel, penalty = rbf_kernel(rows, rows, 1 / rows.shape[1]), np.ones(len(rows))
    sch = best_time(lambda: SCHClassifier().fit(rows, positive), 200)
    svc = best_time(lambda: SVC().fit(rows, positive), 200)
    general = best_time(
        lambda: [solve_with_clarabel(kernel, inside, penalty) for inside in (positive, ~positive)], 5
    )
    yield "SCH fit over SVC's, 250 masses", f"{sch / svc:.2f}× ({1e3 * sch:.1f} ms)", "≤ 2×"
    yield "Clarabel's fit over SCH's", f"{general / sch:.0f}×", "≥ 10×"
    genetic = best_time(lambda: select_features(rows, positive, np.random.default_rng(0)), 5)
    yield "Genetic algorithm, 300 generations", f"{genetic:.3f} s", "≤ 0.3 s"
    yield (
        "Default model, 569 rows",
        f"{best_time(lambda: MalignancyClassifier().fit(features, malignant), 3):.2f} s",
        "≤ 5 s",
    )
    large = many_masses(5000)
    yield (
        "Default model, 5,000 rows",
        f"{best_time(lambda: MalignancyClassifier().fit(*large), 1):.1f} s",
        "≤ 120 s",
    )


def command(folder: Path) -> Iterator[Row]:
    for count, target in ((569, ""), (100_000, "≤ 6 s, 1 GB")):
        (table := folder / "masses.csv").write_bytes(as_csv(many_masses(count)[0]))
        start = time.perf_counter()
        arguments = [harness.MEDCORE, "fna", str(table), "--out", str(folder / "results.csv")]
        with subprocess.Popen(arguments, stderr=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
        if status or len(pd.read_csv(folder / "results.csv")) != count:
            raise SystemExit("medcore fna failed")
        yield (
            f"medcore fna, {count:,} rows",
            f"{seconds:.1f} s ({cpu:.1f} CPU s), {usage.ru_maxrss / 2**20:.2f} GB",
            target,
        )


def page(folder: Path) -> Iterator[Row]:
    add_user = [harness.MEDCORE, "user", "add", "timer", "--role", "clinician", "--password-stdin"]
    environment = os.environ | {"MEDCORE_DATA_DIR": str(folder / "clinic")}
    subprocess.run(add_user, input=_PASSWORD, text=True, env=environment, check=True, capture_output=True)
    with harness.Server(folder / "clinic") as server, harness.chromium() as browser:
        tab = browser.new_page(viewport={"width": 1366, "height": 768})
        harness.sign_in(tab, server.url, "timer", _PASSWORD)
        harness.open_page(tab, "Breast FNA")
        seconds = []
        for seed in range(5):
            (table := folder / "upload.csv").write_bytes(as_csv(many_masses(569, seed)[0]))
            start = time.perf_counter()
            tab.locator("input[type=file]").set_input_files(table)
            tab.wait_for_function("() => !!document.querySelector('.vega-embed canvas')")
            seconds.append(time.perf_counter() - start)
            harness.settle(tab)
            tab.get_by_role("button", name="Start another").click()
            harness.settle(tab)
    yield (
        "569 rows, upload to chart",
        f"{np.median(seconds[1:]):.2f} s (a tab's first: {seconds[0]:.2f} s)",
        "≤ 1 s",
    )


def main() -> None:
    """Print each timing beside its target."""
    with tempfile.TemporaryDirectory() as folder:
        # The command goes first: a child's peak memory starts from its parent's.
        for rows in (command(Path(folder)), page(Path(folder)), fitting()):
            for what, measured, target in rows:
                print(f"{what:38}{measured:36}{target}", flush=True)


if __name__ == "__main__":
    main()
