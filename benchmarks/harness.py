"""A real server and a real browser, for benchmarks and tests."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, FilePayload, Page, sync_playwright

from clinic.records import Upload

MEDCORE = str(Path(sys.executable).with_name("medcore"))
DESKTOP = {"width": 1366, "height": 768}
PATIENCE_S = 90
_QUIET_CHROMIUM = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for_port(port: int, process: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.02)
    raise RuntimeError(f"nothing listens on port {port}")


class Server:
    """`medcore serve` on a free port, with its output in `log`."""

    def __init__(
        self,
        data_dir: Path,
        environment: Mapping[str, str] | None = None,
        command: Sequence[str] = (MEDCORE, "serve", "--port"),
    ) -> None:
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.data_dir, self.command = data_dir, command
        self.log = data_dir.with_name(f"server-{self.port}.log")
        own = {"MEDCORE_DATA_DIR": str(data_dir)}
        self.environment = {**os.environ, **own, **(environment or {})}

    def __enter__(self) -> "Server":
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [*self.command, str(self.port)],
                env=self.environment,
                cwd=self.log.parent,
                stdout=log,
                stderr=log,
            )
        try:
            wait_for_port(self.port, self.process)
        except RuntimeError as error:
            self.process.kill()
            raise RuntimeError(self.log.read_text()) from error
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()

    def restart(self) -> None:
        self.__exit__()
        self.__enter__()


def chromium_path() -> str | None:
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path(), args=_QUIET_CHROMIUM)


def sign_in(page: Page, url: str, name: str, password: str) -> None:
    page.goto(f"{url}/sign-in")
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("heading", name="Home").wait_for()
    settle(page)


def open_page(page: Page, title: str) -> None:
    """Go to a page through the menu."""
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
    page.get_by_role("heading", name=title, level=1).wait_for()
    settle(page)


def settle(page: Page, quiet_ms: int = 400) -> None:
    """Wait until Streamlit has been idle for `quiet_ms`."""
    page.evaluate("window.busyAt = performance.now()")
    page.wait_for_function(
        """quiet => {
            const idle = document.querySelector('[data-test-script-state="notRunning"]')
                && !document.querySelector('[data-stale="true"], [data-testid="stSkeleton"]');
            if (!idle || window.busyAt === undefined) window.busyAt = performance.now();
            return idle && performance.now() - window.busyAt >= quiet;
        }""",
        arg=quiet_ms,
    )


def seconds_to_draw(page: Page, act: Callable[[], object]) -> float:
    """Time an action from its last input event to the page's last change or download, inside the browser."""
    page.evaluate(
        """() => {
            if (window.timing) return;
            window.timing = {};
            const mark = (name) => () => (timing[name] = performance.now());
            for (const type of ["click", "change", "keydown", "pointerup"]) {
                addEventListener(type, mark("input"), true);
            }
            new PerformanceObserver((list) => {
                if (list.getEntries().some((entry) => !entry.name.endsWith("/session"))) mark("drawn")();
            }).observe({ type: "resource" });
            new MutationObserver(mark("drawn")).observe(document.body, {
                subtree: true, childList: true, characterData: true,
                attributeFilter: ["data-test-script-state"],
            });
        }"""
    )
    act()
    settle(page, 700)
    return page.evaluate("(timing.drawn - timing.input) / 1000")


def upload(page: Page, *files: Upload) -> None:
    """Put files in the page's first upload box."""
    payloads = [FilePayload(name=f.name, mimeType="application/octet-stream", buffer=f.data) for f in files]
    page.locator("input[type=file]").first.set_input_files(payloads)


def save_case(page: Page, patient: str, password: str | None = None) -> None:
    """Fill the saving panel, signing if a password is given, and wait for the case's page."""
    page.get_by_label("Patient ID").fill(patient)
    if password:
        page.get_by_label("Your password, to sign").fill(password)
    page.get_by_role("button", name="Save and sign" if password else "Save unsigned").click()
    page.get_by_role("link", name="Report (PDF)").wait_for()
    settle(page)
