from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone
from oauth2_provider import models as toolkit

from mcp_bridge.oauth import registration
from tests.mcp_bridge.oauth_client import CALLBACK, Application, register

pytestmark = pytest.mark.django_db


def test_discovery_leads_from_the_resource_to_every_endpoint(client):
    resource = client.get("/.well-known/oauth-protected-resource/mcp").json()
    server = client.get("/.well-known/oauth-authorization-server").json()
    assert (resource["resource"], resource["authorization_servers"]) == ("http://testserver/mcp", [server["issuer"]])
    assert server["registration_endpoint"] == "http://testserver/oauth/register"
    assert server["grant_types_supported"] == ["authorization_code", "refresh_token"]
    assert server["code_challenge_methods_supported"] == ["S256"]


def test_a_public_installation_has_one_name_whatever_the_proxy_sends(client, settings):
    settings.PUBLIC_URL = "https://casa.example"
    assert (
        client.get("/.well-known/oauth-protected-resource/api/v1").json()["resource"] == "https://casa.example/api/v1"
    )
    assert "https://casa.example/.well-known/" in client.post("/mcp")["WWW-Authenticate"]


@pytest.mark.parametrize("grant", ["client_credentials", "password", "implicit", "refresh_token"])
def test_no_client_registers_for_a_grant_without_consent(grant):
    assert register(grant_types=[grant]).json()["error"] == "invalid_client_metadata"
    assert not toolkit.Application.objects.exists()


def test_extra_grant_types_are_dropped():
    asked = ["authorization_code", "client_credentials", "urn:ietf:params:oauth:grant-type:device_code"]
    assert register(grant_types=asked).json()["grant_types"] == ["authorization_code", "refresh_token"]


@pytest.mark.parametrize(
    "uri", [CALLBACK, "http://localhost:8787/callback", "http://[::1]/", "cursor://anysphere.cursor-mcp/oauth/callback"]
)
def test_allowed_redirects(uri):
    assert register(redirect_uris=[uri, "ftp://other.example"]).json()["redirect_uris"] == [uri]


@pytest.mark.parametrize(
    "uri",
    [
        "http://assistant.example/callback",
        "http://localhost.assistant.example/",
        "https://claude.ai@assistant.example/",
        "https://assistant.example\\.claude.ai/",
        "https://clаude.ai/",
        "https://assistant.example/#fragment",
        "https://assistant.example:99999/",
        "https://assistant.example/ http://other.example/",
        "javascript://assistant.example/",
        "/callback",
    ],
)
def test_refused_redirects(uri):
    assert register(redirect_uris=[uri]).json()["error"] == "invalid_redirect_uri"


@pytest.mark.parametrize(
    ("given", "kept"),
    [(None, "Aplicativo sem nome"), ("A\u202e\0\nB", "A B"), ("x" * 5000, "x" * 120)],
    ids=["none", "controls", "long"],
)
def test_any_name_is_made_legible(given, kept):
    assert register(client_name=given).json()["client_name"] == kept


@pytest.mark.parametrize("body", ["", "[]", "{", '{"redirect_uris": "https://a.example"}', '{"redirect_uris": []}'])
def test_malformed_metadata(client, body):
    reply = client.post("/oauth/register", body, "application/json")
    assert (reply.status_code, reply.json()["error"]) == (400, "invalid_client_metadata")


def test_a_registration_gives_no_token_and_cannot_be_changed(client):
    registered = Application().registered
    assert not toolkit.AccessToken.objects.exists()
    assert client.put(f"/oauth/register/{registered['client_id']}/").status_code == 404


def test_the_oldest_unused_registrations_make_room(browser_session, monkeypatch):
    monkeypatch.setattr(registration, "MOST_UNUSED", 2)
    Application(browser_session, client_name="Em uso").connect()
    for name in "ABC":
        register(client_name=name)
    assert set(toolkit.Application.objects.values_list("name", flat=True)) == {"Em uso", "B", "C"}


def test_registrations_are_limited_for_each_address(client):
    assert [register().status_code for _ in range(31)] == [201] * 30 + [429]
    elsewhere = client.post("/oauth/register", {"redirect_uris": [CALLBACK]}, "application/json", REMOTE_ADDR="::1")
    assert elsewhere.status_code == 201
    with time_machine.travel(timezone.now() + timedelta(minutes=11)):
        assert register().status_code == 201
