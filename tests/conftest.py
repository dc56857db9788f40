from contextlib import closing

import pytest
from hypothesis import HealthCheck, settings

from digestbot.index.worker import Worker
from tests.bot import Bot
from tests.sink import Sink

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture
def sink():
    with Sink() as running:
        yield running


@pytest.fixture
def bot(tmp_path, sink):
    """Configured with `sink` as its relay, and not yet started."""
    made = Bot(tmp_path, sink)
    yield made
    made.stop()


@pytest.fixture(scope="session")
def worker():
    """One worker for all tests that index in their own process, since it takes seconds to start."""
    with closing(Worker()) as shared:
        yield shared
