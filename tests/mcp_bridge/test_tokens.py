import base64
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
import time_machine
from django.apps import apps
from django.db import connection
from django.utils import timezone
from django.utils.module_loading import import_string
from django_q.models import Schedule
from oauth2_provider import models as toolkit

from mcp_bridge.grants import NEVER, revoke_all_grants, revoke_grant
from mcp_bridge.models import Call, Grant, RefreshReply, checksum
from tests.mcp_bridge.conftest import Holder
from tests.mcp_bridge.oauth_client import MCP, Application, holder


@pytest.fixture
def application(browser_session):
    return Application(browser_session)


def later(**delta):
    return time_machine.travel(timezone.now() + timedelta(**delta))


def at_once(action):
    barrier = Barrier(2)

    def run(_):
        barrier.wait()
        try:
            return action()
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(run, range(2)))


@pytest.mark.parametrize("grant", ["client_credentials", "password", "urn:ietf:params:oauth:grant-type:device_code"])
def test_no_token_without_a_consent_even_for_a_client_stored_with_that_grant(db, grant):
    application = Application(token_endpoint_auth_method="client_secret_post")
    toolkit.Application.objects.update(authorization_grant_type="client-credentials")
    reply = application.post("/oauth/token", grant_type=grant, client_secret=application.registered["client_secret"])
    assert reply.json()["error"] == "unsupported_grant_type"
    assert not toolkit.AccessToken.objects.exists()


def test_a_token_that_no_grant_points_at_opens_nothing(administrator):
    toolkit.AccessToken.objects.create(
        user=administrator, token_checksum=checksum("stray"), scope="read write", expires=NEVER, resource=[MCP]
    )
    assert not Holder("stray").is_let_in()


def test_a_code_needs_its_verifier_its_client_and_its_redirect_and_works_once(application):
    code = application.code()
    assert application.exchange(code, code_verifier="w" * 50).status_code == 400
    assert application.exchange(code, redirect_uri="https://other.example/").status_code == 400
    assert Application().exchange(code).status_code == 400
    assert application.exchange(code).status_code == 200
    assert application.exchange(code).json()["error"] == "invalid_grant"


def test_a_code_expires(application):
    code = application.code()
    with later(minutes=3):
        assert application.exchange(code).json()["error"] == "invalid_grant"


def test_a_confidential_client_needs_its_secret(browser_session):
    application = Application(browser_session, token_endpoint_auth_method=None)
    pair = "{client_id}:{client_secret}".format_map(application.registered)
    basic = {"Authorization": f"Basic {base64.b64encode(pair.encode()).decode()}"}
    code = application.code()
    assert application.exchange(code).status_code == 401
    tokens = application.exchange(code, headers=basic).json()
    assert application.refresh(tokens, headers=basic).status_code == 200
    assert application.refresh(tokens).status_code == 401  # the stored reply is only for the same credentials
    assert application.registered["client_secret"] not in toolkit.Application.objects.get().client_secret


@pytest.mark.parametrize(
    ("resource", "statuses"),
    [
        (MCP, [200, 401]),
        (None, [200, 401]),
        ("http://testserver/api/v1", [401, 200]),
        ("http://testserver/", [200, 200]),
    ],
)
def test_a_token_is_bound_to_its_resource_through_refreshes(samples, application, resource, statuses):
    assistant = holder(application.refresh(application.connect(resource=resource)).json())
    assert [assistant.send("ping").status_code, assistant.get("/api/v1/samples").status_code] == statuses
    assert assistant.send("ping", Host="localhost").status_code == 401


def test_the_audience_cannot_be_widened_or_absent(application):
    tokens = application.connect()
    assert application.refresh(tokens, resource="http://testserver").json()["error"] == "invalid_target"
    toolkit.AccessToken.objects.update(resource=[])
    assert not holder(tokens).is_let_in()


def test_a_refresh_rotates_and_keeps_the_grant_and_its_scopes(application):
    first = application.connect()
    with later(hours=2):
        assert not holder(first).is_let_in()
        second = application.refresh(first, scope="read write offline_access", resource=MCP).json()
        assert holder(second).is_let_in()
    assert (second["scope"], Grant.objects.count()) == ("read", 1)
    assert second["refresh_token"] != first["refresh_token"]


def test_two_simultaneous_refreshes_get_the_same_tokens(transactional_db, application):
    tokens = application.connect()
    for _ in range(5):
        one, other = at_once(lambda tokens=tokens: application.refresh(tokens))
        assert (one.status_code, other.status_code, one.json()) == (200, 200, other.json())
        tokens = one.json()
        assert holder(tokens).is_let_in()


def test_of_two_simultaneous_exchanges_one_wins(transactional_db, application):
    code = application.code()
    won, lost = sorted(at_once(lambda: application.exchange(code)), key=lambda reply: reply.status_code)
    assert (holder(won.json()).is_let_in(), lost.status_code) == (True, 400)


def test_a_late_reuse_ends_the_grant(application):
    first = application.connect()
    second = application.refresh(first).json()
    with later(seconds=31):
        assert application.refresh(first).json()["error"] == "invalid_grant"
        assert not holder(second).is_let_in()
        assert application.refresh(second).status_code == 400
    assert not Grant.objects.get().active


def test_no_token_is_stored_readable(application, writer):
    first = application.connect()
    second = application.refresh(first).json()
    stored = str([list(model._base_manager.values()) for model in apps.get_models()])
    secrets = [tokens[kind] for tokens in (first, second) for kind in ("access_token", "refresh_token")]
    assert [secret for secret in (*secrets, writer.token) if secret in stored] == []


def test_revoking_a_grant_ends_only_its_own_tokens_and_replays(application, caller):
    kept, first = application.connect(), application.connect()
    second = application.refresh(first).json()
    revoke_grant(caller, {"id": Grant.objects.get(token__token_checksum=checksum(second["access_token"])).id})
    assert [holder(second).is_let_in(), holder(kept).is_let_in()] == [False, True]
    assert [application.refresh(tokens).status_code for tokens in (first, second)] == [400, 400]


def test_revoking_all_reaches_a_code_not_yet_exchanged(application, caller, reader):
    code = application.code()
    revoke_all_grants(caller)
    assert (application.exchange(code).status_code, reader.is_let_in()) == (400, False)


@pytest.mark.parametrize("kind", ["access_token", "refresh_token"])
def test_a_client_disconnects_itself(application, kind):
    tokens = application.connect()
    assert application.post("/oauth/revoke", token=tokens[kind]).status_code == 200
    assert (holder(tokens).is_let_in(), application.refresh(tokens).status_code) == (False, 400)


def test_a_deactivated_login_cannot_refresh(application, administrator):
    tokens = application.connect()
    administrator.is_active = False
    administrator.save()
    assert application.refresh(tokens).json()["error"] == "invalid_grant"


def test_malformed_token_requests(application, client):
    assert client.post("/oauth/token", {"grant_type": "x"}, "application/json").json()["error"] == "invalid_request"
    assert application.exchange("\0").json()["error"] == "invalid_request"
    assert application.exchange("x", client_id="forgotten").json()["error"] == "invalid_client"
    assert application.exchange(application.code(), code_verifier="é" * 50).status_code == 400
    assert application.post("/oauth/revoke").status_code == 400


def test_the_scheduled_clearing_keeps_only_what_is_alive(application, reader):
    clear = import_string(Schedule.objects.get(schedule_type=Schedule.HOURLY).func)
    tokens = application.refresh(application.connect()).json()
    Application()
    Call.objects.create(grant=Grant.objects.first(), at=timezone.now(), microseconds=1, reply_bytes=1)
    with later(days=2):
        clear()
        assert [model.objects.count() for model in (toolkit.Application, RefreshReply, Call)] == [1, 0, 1]
        assert application.refresh(tokens).status_code == 200
    with later(days=100):
        clear()
        assert [model.objects.count() for model in (toolkit.RefreshToken, Call)] == [0, 0]
        assert [grant.personal for grant in Grant.objects.all() if grant.active] == [True]
        assert reader.is_let_in()
