import pytest

from household.operations.callers import OPERATOR
from planning.alerts.destinations import add_alert_destination
from tests.planning.alerts.receivers import Http, receiving


@pytest.fixture
def server(pluggy):
    with receiving(Http) as server:
        pluggy.mock.add_passthru(server.url)
        yield server


@pytest.fixture
def ntfy(server):
    address = {"channel": "ntfy", "server": server.url, "topic": "topico-secreto", "token": "tk_segredo"}
    server.id = add_alert_destination(OPERATOR, {"name": "Celular", "address": address}).id
    return server
