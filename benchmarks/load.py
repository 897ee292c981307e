"""Twenty clinicians at once: `python -m benchmarks.load [UPLOADS [MEAN SECONDS BETWEEN ACTIONS]]`."""

import random
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import psutil

from benchmarks import examples
from benchmarks.harness import Server
from benchmarks.scratch_clinic import PASSWORD, new_cookie, print_table, scratch_clinic
from benchmarks.tab import Tab
from clinic.records import Upload

CLINICIANS = 20
SIGN_EVERY = 4  # the rest are saved for the worklist


class Morning:
    def __init__(self, server: Server, uploads: int, pause_s: int) -> None:
        self.server, self.uploads, self.pause_s = server, uploads, pause_s
        self.process = psutil.Process(server.process.pid)
        self.files = {
            "fundus": examples.fundus_photograph(3072, 2048),
            "fna": examples.fna_table(),
            "cosmesis": examples.torso_photograph(12),
        }
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.memory_mb: list[float] = []

    def work(self, number: int, cookie: str) -> None:
        chance = random.Random(number)

        def act(name: str, action: Callable[[], object]) -> None:
            time.sleep(self.pause_s * chance.expovariate(1))
            start = time.perf_counter()
            action()
            self.seconds[name].append(time.perf_counter() - start)

        with Tab(self.server.url, cookie) as tab:
            for visit in range(self.uploads // CLINICIANS):
                kind, patient = chance.choices(list(self.files), (6, 3, 1))[0], f"P-{number}-{visit}"
                act("Open a page", partial(tab.open, kind, "draft=new"))
                act(f"Upload: {kind}", partial(tab.upload, self.unseen(kind, patient)))
                if kind == "cosmesis":
                    act("Store a breast photograph", partial(self.keep_photograph, tab))
                elif visit % SIGN_EVERY:
                    act("Save", partial(tab.enter, {"Patient ID": patient}, "Save unsigned"))
                else:
                    typed = {"Patient ID": patient, "Your password, to sign": PASSWORD}
                    act("Save and sign", partial(tab.enter, typed, "Save and sign"))
                    report = f"/cases/{tab.query.removeprefix('id=')}/report"
                    act("Report", partial(lambda address: tab.http.get(address).raise_for_status(), report))
                    act("History", partial(tab.open, "history"))
                self.memory_mb.append(self.process.memory_info().rss / 1e6)

    def unseen(self, kind: str, patient: str) -> Upload:
        """Return bytes that no cache has met: a row of its own, or a JPEG with an ignored tail."""
        file = self.files[kind]
        if kind != "fna":
            return Upload(file.name, file.data + patient.encode())
        header, row = file.data.splitlines()
        return Upload(file.name, b"id,%s\n%s,%s\n" % (header, patient.encode(), row))

    @staticmethod
    def keep_photograph(tab: Tab) -> None:
        consent = "The patient consents to this photograph being stored in the record"
        tab.enter({consent: True})
        tab.enter({consent: True}, "Keep photograph")


def main(uploads: int = 2000, pause_s: int = 4) -> None:
    with scratch_clinic() as folder:
        cookies = [new_cookie(f"clinician {number}") for number in range(CLINICIANS)]
        with Server(folder) as server, ThreadPoolExecutor(CLINICIANS) as pool:
            morning, start = Morning(server, uploads, pause_s), time.perf_counter()
            list(pool.map(morning.work, range(CLINICIANS), cookies))  # any error ends the run
            elapsed, busy = time.perf_counter() - start, sum(morning.process.cpu_times()[:2])
    seconds = morning.seconds | {"All": [each for times in morning.seconds.values() for each in times]}
    print_table(
        ("Action", "Count", "Median, s", "p95, s"),
        [
            (name, str(len(t)), f"{np.median(t):.2f}", f"{np.percentile(t, 95):.2f}")
            for name, t in seconds.items()
        ],
    )
    fifths = ", ".join(f"{part.max():.0f}" for part in np.array_split(morning.memory_mb, 5))
    print(f"\n{uploads} uploads in {elapsed:.0f} s ({busy:.0f} CPU s), no error. Peak MB by fifth: {fifths}.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
