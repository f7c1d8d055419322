import io
import re

import pytest
from django.contrib import admin
from django.core.management import CommandError, call_command

from household.operations.models import AuditEntry, Receipt
from household.operations.refusals import Refusal
from mcp_bridge import call_log
from mcp_bridge.grants import create_token, revoke_all_grants
from mcp_bridge.models import Call, Grant, checksum
from tests.mcp_bridge.conftest import Holder


def token(*arguments):
    printed = io.StringIO()
    call_command("token", *arguments, stdout=printed)
    return printed.getvalue()


def test_the_command_creates_lists_and_revokes(administrator):
    (secret,) = token("create", "planilha", "--scope", "read", "write").splitlines()
    assert Holder(secret).is_let_in()
    grant, *described = token("list").strip().split("\t")
    assert described == ["admin", "read write", "planilha"]
    token("revoke", grant)
    assert (Holder(secret).is_let_in(), token("list")) == (False, "")


def test_the_command_says_why_there_is_no_holder(db):
    with pytest.raises(CommandError, match="ADMIN_PASSWORD"):
        token("create", "planilha")
    with pytest.raises(CommandError, match="ninguem"):
        token("create", "planilha", "--user", "ninguem")


def test_a_token_manages_no_access(assistant):
    for operation, data in ((create_token, {"name": "mine"}), (revoke_all_grants, {})):
        with pytest.raises(Refusal, match="FORBIDDEN"):
            operation(assistant, data)


def test_the_page_shows_a_token_once_and_keeps_no_trace_of_it(browser_session):
    form = {"name": "Planilha", "idempotency_key": "k"}
    (secret,) = re.findall(r"cad_[\w-]+", browser_session.post("/assistentes/novo-token/", form).text)
    assert Holder(secret).is_let_in()
    assert "já tinha sido criado" in browser_session.post("/assistentes/novo-token/", form).text
    assert not Grant.objects.get().writes
    kept = str([*AuditEntry.objects.values(), *Receipt.objects.values()])
    assert secret not in kept
    assert checksum(secret) not in kept


def test_calls_are_logged_after_the_request_without_arguments_and_shown(
    samples, reader, browser_session, django_capture_on_commit_callbacks, monkeypatch
):
    monkeypatch.setattr("threading.Timer.start", lambda _: None)
    with django_capture_on_commit_callbacks(execute=True):
        size = len(reader.get("/api/v1/samples", {"title": "confidential"}).content)
        reader.call("find_samples", limit=0)
    assert not Call.objects.exists()
    call_log.flush()

    calls = Call.objects.order_by("id")
    assert [(call.door, call.operation, call.refusal) for call in calls] == [
        ("rest", "find_samples", ""),
        ("mcp", "find_samples", "INVALID_INPUT"),
    ]
    assert calls[0].reply_bytes == size
    assert "confidential" not in str(list(calls.values()))
    assert re.search("2.chamadas.*1.falha", browser_session.get("/assistentes/").text, re.DOTALL)
    assert "INVALID_INPUT" in browser_session.get(f"/assistentes/{calls[0].grant_id}/?dias=7").text


def test_the_admin_only_lists_and_revokes(browser_session, reader):
    assert not [model for model in admin.site._registry if model._meta.app_label == "oauth2_provider"]
    grants, grant = "/admin/mcp_bridge/grant/", Grant.objects.get()
    assert "Script" in browser_session.get(grants).text
    assert browser_session.get(f"{grants}{grant.id}/change/").status_code == 200
    for page in ("add/", f"{grant.id}/change/", f"{grant.id}/delete/"):
        assert browser_session.post(grants + page, {"writes": "on"}).status_code == 403
    browser_session.post(grants, {"action": "revoke", "_selected_action": grant.id})
    assert not reader.is_let_in()
    assert AuditEntry.objects.first().door == "admin"
