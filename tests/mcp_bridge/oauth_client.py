"""An OAuth client that takes the flow one step at a time."""

import base64
import hashlib
from urllib.parse import parse_qsl, urlencode, urlsplit

from django.test import Client

from tests.mcp_bridge.conftest import Holder

CALLBACK = "https://assistant.example/callback"
MCP = "http://testserver/mcp"
VERIFIER = "v" * 50
CHALLENGE = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).decode().rstrip("=")


def register(**metadata):
    usual = {"client_name": "Claude", "redirect_uris": [CALLBACK], "token_endpoint_auth_method": "none"}
    return Client(enforce_csrf_checks=True).post("/oauth/register", usual | metadata, "application/json")


def query_of(address):
    return dict(parse_qsl(urlsplit(address).query))


class Application:
    def __init__(self, person=None, **metadata):
        self.person = person
        self.registered = register(**metadata).json()
        self.callback = self.registered["redirect_uris"][0]

    def address(self, **changes):
        asked = {
            "client_id": self.registered["client_id"],
            "redirect_uri": self.callback,
            "response_type": "code",
            "state": "a b&c",
            "code_challenge": CHALLENGE,
            "code_challenge_method": "S256",
            "resource": MCP,
        }
        return "/oauth/authorize?" + urlencode({k: v for k, v in (asked | changes).items() if v is not None})

    def code(self, access="read", **changes):
        return query_of(self.person.post(self.address(**changes), {"allow": "1", "access": access})["Location"])["code"]

    def post(self, path, headers=None, **form):
        body = urlencode({"client_id": self.registered["client_id"]} | form)
        return Client(enforce_csrf_checks=True).post(path, body, "application/x-www-form-urlencoded", headers=headers)

    def exchange(self, code, **changes):
        form = {"code": code, "code_verifier": VERIFIER, "redirect_uri": self.callback} | changes
        return self.post("/oauth/token", grant_type="authorization_code", **form)

    def refresh(self, tokens, **changes):
        return self.post("/oauth/token", grant_type="refresh_token", refresh_token=tokens["refresh_token"], **changes)

    def connect(self, access="read", **changes):
        return self.exchange(self.code(access, **changes)).json()


def holder(tokens):
    return Holder(tokens["access_token"])
