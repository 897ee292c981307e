import pytest

from medcore.cosmesis.photo.phantom import example


@pytest.fixture(scope="session")
def drawn():
    """The shipped example, at 20 pixels a centimetre."""
    return example()
