"""Schemathesis on our OpenAPI document, against the demo household."""

from collections import Counter, defaultdict
from contextlib import suppress
from unittest import SkipTest

import pytest
import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from django.db import connection
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from hypothesis.errors import Unsatisfiable
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

from caderninho.api import openapi
from tests.doors.walking import undone
from tests.mcp_bridge.conftest import personal_token

pytestmark = [pytest.mark.long, pytest.mark.usefixtures("only_the_simulator")]
BOUNDED = settings(max_examples=8, phases=[Phase.generate])  # for each route: valid input, and again invalid
CHECKS = [schemathesis.checks.not_a_server_error, content_type_conformance, response_schema_conformance]


@pytest.fixture
def application(monkeypatch):
    # Closing the connection after each request would end the test's transaction.
    monkeypatch.setattr(connection, "close_if_unusable_or_obsolete", lambda: None)
    return WSGIHandler()


def known_ids(holder, paths):
    """By collection and by field name. With made-up ids alone, most calls would end at NOT_FOUND."""
    known = defaultdict(list)

    def collect(value, collection, name=""):
        if isinstance(value, dict | list):
            for key, member in value.items() if isinstance(value, dict) else ((name, item) for item in value):
                collect(member, collection, key)
        elif value and (name == "id" or name.endswith("_id")):
            known[collection if name == "id" else name].append(value)

    for path in (path for path in paths if "{" not in path and "get" in paths[path]):
        if (reply := holder.get(path))["Content-Type"] == "application/json":
            collect(reply.json(), path.split("/")[3])
    return known


def with_real_ids(fields, collection, known, random):
    for name, value in fields.items() if isinstance(fields, dict) else ():
        pool = known.get(collection if name in ("id", "ids") else name.removesuffix("s"))
        if pool and value and random.random() < 0.8:
            fields[name] = [random.choice(pool)] if isinstance(value, list) else random.choice(pool)


def test_no_input_crashes_or_hangs_a_route_and_replies_fit_the_schema(demo_household, application, crashes):
    holder, document = personal_token(writes=True), openapi.document()
    known = known_ids(holder, document["paths"])
    schema = schemathesis.openapi.from_dict(document)
    schema.app = application
    statuses, misfits = Counter(), {}

    def send(case, random):
        for fields in (case.path_parameters, case.query, case.body):
            with_real_ids(fields, case.path.split("/")[3], known, random)
        with undone(f"{case.operation.label} {case.query} {case.body}"):
            reply = case.call(headers={"Authorization": f"Bearer {holder.token}", "Accept-Encoding": "identity"})
        statuses[reply.status_code] += 1
        try:
            case.validate_response(reply, checks=CHECKS)
        except FailureGroup as failures:
            misfits[case.operation.label] = f"{failures.exceptions[0]!s:.300} {case.query} {case.body!r:.300}"

    for operation in schema.get_all_operations():
        for mode in schemathesis.GenerationMode:
            cases = given(operation.ok().as_strategy(generation_mode=mode), st.randoms(use_true_random=True))
            with suppress(Unsatisfiable, SkipTest):  # a route with no input has no invalid one
                BOUNDED(cases(lambda case, random: send(case, random)))()
    print(f"{statuses.total()} calls: {dict(statuses)}")
    assert (crashes, misfits) == ({}, {})
    assert statuses[200] > statuses.total() / 10
    assert not statuses[429]
