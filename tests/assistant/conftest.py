import pytest
import time_machine
from django.db import transaction
from django.test import override_settings

from caderninho.demo.arrival import move_in
from caderninho.demo.history import live_until
from caderninho.demo.simulator import Simulator
from finance.days import today
from sync.pluggy.client import forget_clients
from tests.mcp_bridge.conftest import personal_token

MOST_CALLS = 2


@pytest.fixture(scope="module")
def couple(django_db_setup, django_db_blocker):
    """The demo, imported once for the module and then rolled back. The clock starts at noon, far from another day."""
    with time_machine.travel(f"{today()}T15:00:00+00:00"), django_db_blocker.unblock(), transaction.atomic():
        couple = live_until(today())
        with Simulator(couple.as_items()) as simulator, override_settings(PLUGGY_API_URL=simulator.url):
            move_in(couple)
        forget_clients()
        yield couple
        transaction.set_rollback(True)


@pytest.fixture
def ask(couple, db):
    """Calls a tool with a read-only token, at most twice for one question."""
    holder, calls = personal_token(), []

    def call(tool, **arguments):
        calls.append(tool)
        assert len(calls) <= MOST_CALLS
        result = holder.call(tool, **{name.rstrip("_"): value for name, value in arguments.items()})
        assert not result["isError"], result["structuredContent"]
        return result["structuredContent"]

    return call
