"""Save cases in child processes, kill each one mid-save, and print the patients that were acknowledged."""

import os
import random
import signal
import sys
import time

import pytest

from clinic.access import Actor, Role
from clinic.environment import close_database
from clinic.records import Upload
from tests.support import pulse

CLINICIAN = Actor(2, "clinician", Role.CLINICIAN)


def save(name):
    pulse.save(CLINICIAN, name, upload=Upload("trace", name.encode() * 5000))
    os.write(sys.stdout.fileno(), f"{name}\n".encode())


def main(kills):
    pulse.register(pytest.MonkeyPatch())
    save("first")
    close_database()
    delays = random.Random(0)
    for round_number in range(kills):
        ready, announce = os.pipe()
        if (child := os.fork()) == 0:
            for number in range(1000):
                save(f"{round_number}-{number}")
                os.write(announce, b".")
        os.close(announce)
        assert os.read(ready, 1), "the database did not open after the last kill"
        time.sleep(delays.uniform(0, 0.03))
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        os.close(ready)


if __name__ == "__main__":
    main(int(sys.argv[1]))
