"""The inputs, and the same job through the library and the command."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path

from PIL import Image

from benchmarks import examples
from benchmarks.harness import MEDCORE
from benchmarks.interfaces import meter
from clinic.records import Upload

Row = tuple[str, ...]
SIZES = {
    "fna": "FNA, 200 and 2,000 rows",
    "fundus": "Fundus, 6 and 60 megapixels",
    "cosmesis": "Breast photograph, 5 and 48 megapixels",
}
BATCH, BATCH_SIZES = "Fundus batch, 20 and 200 photographs", (20, 200)
_LIBRARY = {
    "fna": "from medcore.fna import analysis, model, table\n"
    "def run(data): analysis.analyse(table.read_masses(data), model.shipped_model())",
    "fundus": "from medcore.fundus.photograph import analyse_file as run",
    "cosmesis": "from medcore.cosmesis.photo import propose\nfrom medcore.intake.image import read_image\n"
    "def run(data): propose(read_image(data, min_side=1000).pixels)",
    "scores": "from medcore.cosmesis import grade_table as run",
}
_SECOND_CALL = """
import sys, time
data = open(sys.argv[1], "rb").read()
run(data)
start = time.perf_counter()
run(data)
print(time.perf_counter() - start)
"""
_serial = count()


@dataclass(frozen=True)
class Inputs:
    """The usual and the tenfold input of each kind."""

    files: dict[str, tuple[Upload, Upload]]

    @classmethod
    def make(cls) -> "Inputs":
        def scores(rows: int) -> Upload:
            body = "".join(f"{n % 97 / 20},{n % 4},{n % 3}\n" for n in range(rows))
            return Upload("scores.csv", f"lbc,scar,colour\n{body}".encode())

        return cls(
            {
                "fna": (examples.fna_table(200), examples.fna_table(2000)),
                "fundus": (examples.fundus_photograph(3000, 2000), examples.fundus_photograph(9480, 6320)),
                "cosmesis": (examples.torso_photograph(5), examples.torso_photograph(48)),
                "scores": (scores(1000), scores(10_000)),
            }
        )


def unseen(file: Upload) -> Upload:
    """Return the same content as bytes that no cache has met."""
    return Upload(file.name, file.data + b"\n" * next(_serial))


def batch(photograph: Upload, size: int, folder: Path) -> list[Path]:
    """Write `size` copies that no cache has met, each named for a new patient."""
    paths = [folder / f"B-{next(_serial)}.jpg" for _ in range(size)]
    for path in paths:
        path.write_bytes(photograph.data + path.name.encode())
    return paths


def library_and_command(inputs: Inputs, folder: Path) -> Iterator[Row]:
    for kind, pair in inputs.files.items():
        paths = [folder / f"{number}-{file.name}" for number, file in enumerate(pair)]
        for path, file in zip(paths, pair, strict=True):
            path.write_bytes(file.data)
        name = SIZES.get(kind, "Cosmesis scores, 1,000 and 10,000 rows")
        script = [sys.executable, "-c", _LIBRARY[kind] + _SECOND_CALL]
        yield name, "Python", *(_cost([*script, path], self_timed=True) for path in paths)
        command = {"fna": ["fna"], "fundus": ["fundus", "--out", folder / "out"], "scores": ["cosmesis"]}
        if kind in command:
            yield name, "command", *(_cost([MEDCORE, *command[kind], path]) for path in paths)  # type: ignore[misc]

    def screen(size: int) -> meter.Cost:
        out = folder / f"out-{next(_serial)}"  # a used one would resume
        return meter.of_process(
            [MEDCORE, "fundus", "--out", out, *batch(inputs.files["fundus"][0], size, folder)]
        )

    yield BATCH, "command", *(str(meter.median(partial(screen, size))) for size in BATCH_SIZES)
    yield "`medcore --help`", "command", _cost([MEDCORE, "--help"]), ""


def refusals(folder: Path) -> Iterator[Row]:
    """Time the answer to an input just past each stated limit."""
    (folder / "long.csv").write_bytes(examples.fna_table(130_000).data)
    yield "Refusing 130,000 rows", "command", _cost([MEDCORE, "fna", folder / "long.csv"], refused=True), ""
    with (folder / "huge.csv").open("wb") as file:
        file.truncate(2**32)
    yield "Refusing a 4 GB table", "command", _cost([MEDCORE, "fna", folder / "huge.csv"], refused=True), ""
    Image.new("1", (20_000, 20_000)).save(folder / "vast.png")
    command = [MEDCORE, "fundus", folder / "vast.png", "--out", folder / "out"]
    yield "Refusing 400 megapixels", "command", _cost(command), ""


def _cost(command: list[object], **options: bool) -> str:
    return str(meter.median(lambda: meter.of_process(command, **options)))
