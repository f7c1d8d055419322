import pytest
from django.db import connection

from caderninho.demo.simulator import Credentials, Item, Simulator
from finance.models import Connection
from household import vault
from household.models import AuditEntry, Person, PluggyProfile
from sync.pluggy.client import PluggyClient, forget_clients
from tests.household.test_admin import address, errors

SECRET, ROTATED = "the-first-secret", "the-second-secret"
ITEM = {"id": "item-1", "status": "UPDATED", "executionStatus": "SUCCESS", "connector": {"name": "Banco Azul"}}
PROFILE = {"name": "Da Ana", "person": "self", "client_id": "application", "client_secret": SECRET}


@pytest.fixture(autouse=True)
def simulator(settings):
    with Simulator(Item(Credentials("application", secret), ITEM) for secret in (SECRET, ROTATED)) as simulator:
        settings.PLUGGY_API_URL = simulator.url
        yield
    forget_clients()


@pytest.fixture
def profile(browser_session):
    browser_session.post(address(PluggyProfile, "add"), PROFILE)
    return PluggyProfile.objects.get(client_id="application")


def test_a_secret_is_kept_encrypted_and_never_shown(browser_session, profile):
    assert vault.decrypt(profile.encrypted_secret) == SECRET
    for page in (
        address(PluggyProfile, "changelist"),
        address(PluggyProfile, "change", profile.id),
        address(AuditEntry, "change", AuditEntry.objects.get().id),
    ):
        text = browser_session.get(page).text
        assert "Da Ana" in text
        assert SECRET not in text
        assert profile.encrypted_secret not in text


def test_a_refused_secret_is_an_error_beside_its_field(browser_session):
    reply = browser_session.post(address(PluggyProfile, "add"), PROFILE | {"client_secret": "a-wrong-one"})
    assert "A Pluggy recusou" in errors(reply)["client_secret"][0]
    assert "a-wrong-one" not in reply.text
    assert PluggyProfile.objects.count() == 1


@pytest.mark.parametrize(("typed", "kept"), [("", SECRET), (ROTATED, ROTATED)])
def test_a_profile_is_paused_or_rotated_but_keeps_its_client_id(browser_session, profile, typed, kept):
    form = PROFILE | {"client_id": "another", "client_secret": typed, "paused": "on"}
    browser_session.post(address(PluggyProfile, "change", profile.id), form)
    profile.refresh_from_db()
    assert (profile.client_id, vault.decrypt(profile.encrypted_secret), profile.paused) == ("application", kept, True)


def test_no_transaction_is_open_while_pluggy_answers(browser_session, monkeypatch):
    depths, authenticate = [], PluggyClient.authenticate

    def watched(client):
        depths.append(len(connection.atomic_blocks))
        return authenticate(client)

    monkeypatch.setattr(PluggyClient, "authenticate", watched)
    browser_session.post(address(PluggyProfile, "add"), PROFILE)
    assert depths == [len(connection.atomic_blocks)]  # only the test's own


def test_a_connection_is_added_by_item_id_reassigned_and_disconnected(browser_session, profile):
    reply = browser_session.post(address(Connection, "add"), {"item_id": "unknown", "profile": profile.id})
    assert "não conhece este item" in errors(reply)["item_id"][0]

    reply = browser_session.post(address(Connection, "add"), {"item_id": "item-1", "profile": profile.id}, follow=True)
    assert "Banco Azul" in reply.text
    added = Connection.objects.get()
    assert (added.ownership.person_id, added.ownership.profile) == ("self", profile)

    Person.objects.create(id="bia", name="Bia")
    browser_session.post(address(Connection, "change", added.id), {"person": "bia", "disconnected": "on"})
    assert list(Connection.objects.values_list("ownership__person", "disconnected")) == [("bia", True)]
    assert browser_session.post(address(Connection, "delete", added.id), {"post": "yes"}).status_code == 403
    reply = browser_session.post(address(PluggyProfile, "delete", profile.id), {"post": "yes"}, follow=True)
    assert "Pause-o" in reply.text
