from types import ModuleType

import pytest
from django.test import Client
from django.urls import include, path

from caderninho import urls
from caderninho.api.urls import patterns
from household.operations.callers import OPERATOR
from household.operations.registry import OPERATIONS
from mcp_bridge import call_log
from mcp_bridge.grants import create_token
from tests.mcp_bridge import sample_operations


class Holder(Client):
    """Whoever holds a token, at either door."""

    def __init__(self, token):
        super().__init__(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {token}"})
        self.token = token

    def send(self, method, params=None, **headers):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params or {}}
        return self.post("/mcp", message, "application/json", headers={"Accept": "application/json", **headers})

    def call(self, tool, **arguments):
        return self.send("tools/call", {"name": tool, "arguments": arguments}).json()["result"]

    def tools(self):
        return {tool["name"]: tool for tool in self.send("tools/list").json()["result"]["tools"]}

    def is_let_in(self):
        return {200: True, 401: False}[self.send("ping").status_code]


def personal_token(**fields):
    return Holder(create_token(OPERATOR, {"name": "Script", **fields}).secret.get_secret_value())


@pytest.fixture
def reader(administrator):
    return personal_token()


@pytest.fixture
def writer(administrator):
    return personal_token(writes=True)


@pytest.fixture
def samples(settings):
    registered = sample_operations.register()
    settings.ROOT_URLCONF = ModuleType("urls")
    settings.ROOT_URLCONF.urlpatterns = [path("api/", include(patterns())), *urls.urlpatterns]
    yield
    for operation in registered:
        del OPERATIONS[operation.name]


@pytest.fixture(autouse=True)
def _empty_call_buffer(monkeypatch):
    monkeypatch.setattr(call_log, "_waiting", [])
