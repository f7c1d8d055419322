"""The demo's couple, in the test database: `from tests.demo_household import demo_household as demo_household`."""

import pytest

from caderninho.demo.arrival import move_in
from caderninho.demo.history import live_until
from caderninho.demo.simulator import Simulator
from finance.days import today
from sync.pluggy.client import forget_clients


@pytest.fixture
def demo_household(db, settings):
    """The `Couple`, imported and with their decisions made. The simulator stays up, for further imports."""
    couple = live_until(today())
    with Simulator(couple.as_items()) as simulator:
        settings.PLUGGY_API_URL = simulator.url
        move_in(couple)
        yield couple
    forget_clients()
