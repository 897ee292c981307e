import pytest

from tests.support import pulse


@pytest.fixture(autouse=True)
def _pulse_method(monkeypatch):
    pulse.register(monkeypatch)
