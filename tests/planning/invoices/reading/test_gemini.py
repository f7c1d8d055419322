import json
from base64 import b64decode
from decimal import Decimal

import pytest
import requests
import responses
from PIL import Image

from planning.invoices.reading.extraction import extract_invoice
from planning.invoices.reading.gemini import Gemini
from planning.invoices.reading.ranking import Choice, Question, rank_candidates
from tests.environment import NOWHERE
from tests.planning.invoices.fixtures import SUPPLIER, access_key
from tests.planning.invoices.reading.printing import KEY, photo
from tests.planning.invoices.reading.reading import codes

GEMINI = Gemini("chave-secreta", "modelo", NOWHERE, pause=0)
URL = f"{NOWHERE}/models/modelo:generateContent"
LINE = {"description": "ARROZ", "quantity": "2", "unit_price": "24.90", "total": "49.80"}
TRANSCRIPT = {"access_key": access_key(8), "issued_on": "2026-12-10", "products": "49.80", "total": "49.80"}
QUESTIONS = [Question("ARROZ T1 5KG", ["Feijão 1 kg", "Arroz 5 kg"]), Question("SAL", ["Salame"])]
MATCHES = [{"item": 2, "candidate": 0, "confidence": 99}, {"item": 1, "candidate": 2, "confidence": 93}]


@pytest.fixture
def service():
    with responses.RequestsMock(assert_all_requests_are_fired=False) as mock:
        yield mock


def answer(result, finish="STOP"):
    parts = [{"text": "hmm", "thought": True}, {"text": json.dumps(result)}]
    usage = {"promptTokenCount": 1000, "candidatesTokenCount": 200, "thoughtsTokenCount": 50}
    return {"json": {"candidates": [{"content": {"parts": parts}, "finishReason": finish}], "usageMetadata": usage}}


def test_a_photo_becomes_an_invoice_to_review(service):
    service.post(URL, **answer(TRANSCRIPT | {"items": [LINE]}))
    exif = Image.Exif()
    exif[0x010F] = "Telefone da Ana"
    call = extract_invoice(GEMINI, photo(exif=exif), "image/jpeg", KEY)
    invoice, request = call.result, service.calls[0].request
    assert (invoice.access_key, invoice.issuer.document, invoice.items[0].total_minor) == (KEY, SUPPLIER, 4980)
    assert codes(invoice) == ["FROM_PHOTO"]
    assert (call.attempts, call.input_tokens, call.output_tokens, call.failure) == (1, 1000, 250, None)
    assert (call.cost_nano_usd(Decimal("0.30"), Decimal("2.50")), call.cost_nano_usd(None, None)) == (925_000, None)
    assert (request.headers["x-goog-api-key"], request.req_kwargs["timeout"]) == ("chave-secreta", 30)
    assert "chave-secreta" not in request.url + repr(GEMINI)
    assert b"Telefone" not in b64decode(json.loads(request.body)["contents"][0]["parts"][0]["inlineData"]["data"])


@pytest.mark.parametrize("change", [{"total": 49.8}, {"total": "49,80"}, {"quantity": "-2"}, {"description": None}])
def test_a_transcript_outside_the_schema_is_refused_but_still_counted(service, change):
    service.post(URL, **answer(TRANSCRIPT | {"items": [LINE | change]}))
    call = extract_invoice(GEMINI, b"%PDF-", "application/pdf")
    assert (call.result, call.failure, call.attempts, call.input_tokens) == (None, "invalid_reply", 1, 1000)


@pytest.mark.parametrize(
    ("reply", "failure", "attempts"),
    [
        ({"status": 429}, "rate_limited", 2),
        ({"status": 503}, "server", 2),
        ({"body": requests.ConnectionError()}, "network", 2),
        ({"body": requests.ReadTimeout()}, "timeout", 2),
        ({"status": 400, "body": '{"reason": "API_KEY_INVALID"}'}, "credentials", 1),
        ({"status": 404}, "request", 1),
        ({"status": 307, "headers": {"Location": f"{NOWHERE}/elsewhere"}}, "request", 1),
        ({"json": {"promptFeedback": {"blockReason": "SAFETY"}}}, "blocked", 1),
        ({"body": "<html>"}, "invalid_reply", 1),
        (answer({"matches": MATCHES}, "MAX_TOKENS"), "invalid_reply", 1),
        (answer({"matches": MATCHES[:1]}), "invalid_reply", 1),
        (answer({"matches": [MATCHES[0] | {"candidate": 2}, MATCHES[1]]}), "invalid_reply", 1),
    ],
)
def test_failures(service, reply, failure, attempts):
    service.post(URL, **reply)
    call = rank_candidates(GEMINI, QUESTIONS)
    assert (call.result, call.failure, call.attempts, len(service.calls)) == (None, failure, attempts, attempts)
    assert "Gemini" in call.message


def test_ranking_succeeds_at_the_second_attempt(service):
    service.post(URL, status=500)
    service.post(URL, **answer({"matches": MATCHES}))
    call = rank_candidates(GEMINI, QUESTIONS)
    assert (call.result, call.failure, call.attempts) == ([Choice(1, Decimal("0.93")), None], None, 2)


def test_the_whole_catalogue_is_never_sent():
    with pytest.raises(ValueError, match="15 candidates"):
        rank_candidates(GEMINI, [Question("SAL", ["Sal"] * 16)])
