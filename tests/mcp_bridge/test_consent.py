import pytest
from django.test import Client

from household.operations.models import AuditEntry
from mcp_bridge.models import Grant
from tests.mcp_bridge.oauth_client import CALLBACK, Application, holder, query_of


@pytest.fixture
def application(browser_session):
    return Application(browser_session)


def test_the_page_names_the_host_and_starts_at_read_only(browser_session):
    page = browser_session.get(Application(client_name="<b>Claude</b>").address(scope="read write")).text
    assert "&lt;b&gt;Claude" in page
    assert "assistant.example" in page
    assert 'value="read" checked' in page


def test_consent_returns_a_code_with_the_state_and_the_issuer(application, browser_session):
    location = browser_session.post(application.address(), {"allow": "1"})["Location"]
    answer = query_of(location)
    assert location.startswith(f"{CALLBACK}?")
    assert (answer["state"], answer["iss"]) == ("a b&c", "http://testserver")
    entry = AuditEntry.objects.get()
    assert entry.operation == "authorize_client"
    assert answer["code"] not in str(entry.changes)


def test_denial(application, browser_session):
    answer = query_of(browser_session.post(application.address(), {"deny": "1"})["Location"])
    assert answer == {"error": "access_denied", "state": "a b&c", "iss": "http://testserver"}
    assert not Grant.objects.exists()


@pytest.mark.parametrize(("access", "scope"), [("read", "read"), ("write", "read write"), ("manage", "read")])
def test_the_person_picks_the_scopes_whatever_was_asked(application, access, scope):
    assert application.connect(access, scope="read write manage offline_access")["scope"] == scope


def test_only_a_logged_in_administrator_consents(application, collaborator, administrator):
    other = Client()
    assert other.post(application.address(), {"allow": "1"})["Location"].startswith("/entrar/")
    other.force_login(collaborator)
    assert other.post(application.address(), {"allow": "1"}).status_code == 403
    without_csrf_token = Client(enforce_csrf_checks=True)
    without_csrf_token.force_login(administrator)
    assert without_csrf_token.post(application.address(), {"allow": "1"}).status_code == 403
    assert not Grant.objects.exists()


@pytest.mark.parametrize("shortcut", [{"approval_prompt": "auto"}, {"prompt": "none"}, {"allow": "1"}])
def test_nothing_skips_the_question(application, browser_session, shortcut):
    application.connect()
    assert browser_session.get(application.address(**shortcut)).status_code == 200
    assert Grant.objects.count() == 1


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"client_id": "unknown"}, None),
        ({"client_id": "\x01"}, None),
        ({"redirect_uri": "https://other.example/callback"}, None),
        ({"redirect_uri": "https://["}, None),
        ({"redirect_uri": "https://other.example/", "response_type": "token"}, None),
        ({"response_type": "token"}, "unauthorized_client"),
        ({"response_type": "none"}, "unauthorized_client"),
        ({"code_challenge": None}, "invalid_request"),
        ({"code_challenge": "x" * 500}, "invalid_request"),
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"code_challenge_method": None}, "invalid_request"),
        ({"resource": "https://other.example/mcp"}, "invalid_target"),
    ],
)
def test_a_bad_request_is_explained_and_never_redirected(application, browser_session, change, error):
    reply = browser_session.post(application.address(**change), {"allow": "1"})
    way_back = reply.context["way_back"]
    assert (reply.status_code, way_back and query_of(way_back)["error"]) == (400, error)
    assert not Grant.objects.exists()


def test_a_loopback_client_may_come_back_on_another_port(browser_session):
    application = Application(browser_session, redirect_uris=["http://localhost:1000/callback"])
    application.callback = "http://localhost:2000/callback"
    assert holder(application.connect()).is_let_in()
