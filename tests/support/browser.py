"""A server with one account of each role, and Chromium signed in to it."""

import pytest
from playwright.sync_api import expect

from benchmarks import harness
from tests.support.clinic import PASSWORD

expect.set_options(timeout=harness.PATIENCE_S * 1000)


@pytest.fixture(scope="session")
def browser():
    if not harness.chromium_path():
        pytest.skip("Chromium is not on the PATH")
    with harness.chromium() as launched:
        yield launched


@pytest.fixture
def server(data_dir, staff):
    """It shares its database with this process, so a test can prepare and inspect it through `staff`."""
    with harness.Server(data_dir) as running:
        yield running
    assert "Uncaught app e" not in running.log.read_text(), running.log.read_text()


@pytest.fixture
def visit(browser):
    """Open a new browser, signed in under `name` if given. Any request to another address fails the test."""
    contexts, foreign = [], []

    def opened(url, name=None, **options):
        contexts.append(browser.new_context(**{"viewport": harness.DESKTOP, **options}))
        contexts[-1].set_default_timeout(harness.PATIENCE_S * 1000)
        own = (url, "blob:", "data:")
        contexts[-1].on("request", lambda sent: sent.url.startswith(own) or foreign.append(sent.url))
        page = contexts[-1].new_page()
        if name:
            harness.sign_in(page, url, name, PASSWORD)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert foreign == []


@pytest.fixture
def page(visit, server):
    """The home page, as the administrator."""
    return visit(server.url, "admin")
