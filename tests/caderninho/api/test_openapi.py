import io
import json

import jsonschema
import pytest
from django.core.management import call_command

from caderninho.api import openapi


@pytest.fixture
def document(samples):
    return json.loads(json.dumps(openapi.document()))


def check(value, content, document):
    jsonschema.validate(
        value, content["content"]["application/json"]["schema"] | {"components": document["components"]}
    )


def test_the_exported_document_is_valid(document):
    exported = io.StringIO()
    call_command("spectacular", "--validate", "--format=openapi-json", stdout=exported)
    assert json.loads(exported.getvalue()) == document
    names = [route["operationId"] for methods in document["paths"].values() for route in methods.values()]
    assert len(names) == len(set(names))


def test_replies_and_refusals_match_their_schemas(document, reader):
    answered = set()
    for path, methods in document["paths"].items():
        for query in ({}, {"unknown": "1"}) if "get" in methods else ():
            reply, responses = reader.get(path, query), methods["get"]["responses"]
            if reply.streaming:
                assert reply.getvalue()
                assert list(responses["200"]["content"]) == ["*/*"]
            else:
                check(reply.json(), responses.get(str(reply.status_code), responses["default"]), document)
            answered.add((path, reply.status_code))
    assert {("/api/v1/samples", 200), ("/api/v1/status", 200), ("/api/v1/status", 400)} <= answered


def test_a_reply_requires_exactly_what_is_always_sent(document):
    assert document["components"]["schemas"]["SampleLine"]["required"] == ["amount_minor", "pending"]


def test_query_fields_are_parameters_under_their_public_names(document):
    parameters = {one["name"]: one for one in document["paths"]["/api/v1/samples"]["get"]["parameters"]}
    assert parameters["from"]["schema"] == {"type": "string", "format": "date"}
    assert parameters["ids"]["schema"]["type"] == "array"
    check({"lowest": "5"}, parameters["amounts"], document)


def test_a_path_field_is_not_asked_for_again_in_the_body(document):
    route = document["paths"]["/api/v1/samples/{id}"]["patch"]
    assert [(one["name"], one["in"]) for one in route["parameters"]] == [("id", "path"), ("Idempotency-Key", "header")]
    check({"set": {"name": None}}, route["requestBody"], document)
    with pytest.raises(jsonschema.ValidationError):
        check({"set": {"colour": "red"}}, route["requestBody"], document)


@pytest.mark.parametrize("path", ["/api/docs/", "/api/openapi.json"])
def test_the_reference_is_for_logged_in_administrators(browser_session, writer, collaborator, path):
    assert (browser_session.get(path).status_code, writer.get(path).status_code) == (200, 302)
    browser_session.force_login(collaborator)
    assert browser_session.get(path).status_code == 403
