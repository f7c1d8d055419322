import json

import pytest

from household.models import Person
from household.operations.models import AuditEntry
from mcp_bridge.bodies import LARGEST_BODY

JSON = "application/json"
SAMPLES = "/api/v1/samples"

pytestmark = pytest.mark.usefixtures("samples")


def refusal(reply):
    return reply.status_code, reply.json()["error"]


def test_a_cookie_opens_no_data(browser_session):
    reply = browser_session.get("/api/v1/status")
    assert refusal(reply) == (401, "UNAUTHENTICATED")
    assert reply["WWW-Authenticate"].endswith('/.well-known/oauth-protected-resource/api/v1"')


def test_both_doors_give_the_same_answer(reader):
    asked = {"ids": ["a", "b,c"], "from": "2026-01-31", "limit": 3, "amounts": {"lowest": "-5"}}
    expected = reader.call("find_samples", **asked)["structuredContent"]
    assert expected["asked"] == asked
    assert reader.get(SAMPLES, asked | {"amounts": '{"lowest": "-5"}'}, HTTP_ACCEPT="text/html").json() == expected
    assert reader.post(f"{SAMPLES}/search", asked, JSON).json() == expected


def test_one_value_of_a_list_is_still_a_list(reader):
    assert reader.get(SAMPLES, {"ids": "a"}).json()["asked"] == {"ids": ["a"]}


def test_a_record_through_its_routes(writer):
    assert writer.put(f"{SAMPLES}/a:1", {"id": "loses", "name": "Ana"}, JSON).json() == {"id": "a:1", "name": "Ana"}
    assert writer.patch(f"{SAMPLES}/a:1", {"set": {"name": "Bia"}}, JSON).status_code == 200
    assert writer.get(f"{SAMPLES}/a:1").json()["name"] == "Bia"
    assert writer.delete(f"{SAMPLES}/a:1").json() == {"done": True}
    assert refusal(writer.get(f"{SAMPLES}/a:1")) == (404, "NOT_FOUND")
    assert {entry.door for entry in AuditEntry.objects.filter(agent="Script")} == {"rest"}


def test_the_idempotency_header(writer):
    def save(name):
        return writer.post(SAMPLES, {"name": name}, JSON, headers={"Idempotency-Key": "k"})

    assert save("Ana").json() == save("Ana").json()
    assert refusal(save("Bia")) == (409, "IDEMPOTENCY_CONFLICT")
    assert Person.objects.filter(name="Ana").count() == 1


def test_a_read_only_token_cannot_write(reader):
    assert refusal(reader.post(SAMPLES, {"name": "Ana"}, JSON)) == (403, "FORBIDDEN")


def test_decimals_are_exact_and_a_byte_order_mark_is_harmless(reader):
    reply = reader.post(f"{SAMPLES}/search", '\ufeff{"quantity": 99999999999999.99}', JSON)
    assert reply.json()["asked"] == {"quantity": "99999999999999.99"}


@pytest.mark.parametrize(
    "body",
    [
        b"{",
        b"[]",
        b"limit=1",
        b'{"title": "p\xe3o"}',
        b'{"title": "\\ud800"}',
        b'{"\\ud800": 1}',
        b'{"quantity": NaN}',
        b'{"limit": 1e999999999}',
        b'{"limit": 1e99999999999999999999999}',
        b'{"amounts": {"lowest": 12.50}}',
        pytest.param(b'{"limit": %s}' % (b"9" * 5000), id="long number"),
        pytest.param(b"[" * 100_000, id="deep"),
    ],
)
def test_a_bad_body_is_refused(reader, body):
    assert refusal(reader.post(f"{SAMPLES}/search", body, JSON)) == (400, "INVALID_INPUT")


def test_input_is_never_silently_dropped(writer):
    replies = [
        writer.get(f"{SAMPLES}?limit=1&limit=2"),
        writer.get(f"{SAMPLES}?format=json"),
        writer.post(f"{SAMPLES}/search?limit=1", {}, JSON),
        writer.delete(f"{SAMPLES}/self", {"dry_run": True}, JSON),
    ]
    assert set(map(refusal, replies)) == {(400, "INVALID_INPUT")}


def test_other_refusals_have_the_same_shape(reader):
    assert refusal(reader.get("/api/v1/nothing")) == refusal(reader.post("/api/v2/")) == (404, "NOT_FOUND")
    for method in ("DELETE", "OPTIONS", "PURGE"):
        reply = reader.generic(method, SAMPLES)
        assert (*refusal(reply), reply["Allow"]) == (405, "METHOD_NOT_ALLOWED", "GET, POST")
    assert refusal(reader.post(SAMPLES, {"name": "x" * LARGEST_BODY}, JSON)) == (413, "BODY_TOO_LARGE")


def test_a_failure_gives_only_the_request_id(reader):
    reply = reader.get(f"{SAMPLES}/broken")
    assert refusal(reply) == (500, "INTERNAL_ERROR")
    assert reply.json()["request_id"] == reply["X-Request-Id"]
    assert "1.234" not in reply.text


def test_a_chunked_body_reaches_the_operation_on_the_real_server(installation):
    token = installation.run("token", "create", "test").stdout.strip()
    headers = {"Authorization": f"Bearer {token}", "Content-Type": JSON, "Accept": JSON}
    chunks = iter([b'{"jsonrpc": "2.0", "id": 1,', b'"method": "ping"}'])
    assert json.loads(installation.serve().request("POST", "/mcp", chunks, headers).body)["result"] == {}
