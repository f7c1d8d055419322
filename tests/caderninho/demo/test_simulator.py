from decimal import Decimal

import pytest
import requests

from caderninho.demo.simulator import Credentials, Item, Simulator

HUGE = Decimal("1234567890123456789012345678.91")
ROWS = [{"id": f"row-{n}", "date": "2027-01-02", "amount": HUGE} for n in range(5)]


@pytest.fixture(scope="module")
def url():
    hers = Item(Credentials("hers", "secret"), {"id": "item"}, accounts=[{"id": "a"}], transactions={"a": ROWS})
    his = Item(Credentials("his", "secret"), {"id": "other"})
    with Simulator([hers, his], page_size=2) as simulator:
        yield simulator.url


@pytest.fixture
def session(url):
    with requests.Session() as session:
        reply = session.post(f"{url}/auth", json={"clientId": "hers", "clientSecret": "secret"})
        session.headers["X-API-KEY"] = reply.json()["apiKey"]
        yield session


def test_cursors_lead_through_every_row_with_exact_amounts(url, session):
    pages, query = [], "?accountId=a"
    while query:
        reply = session.get(f"{url}/v2/transactions{query}").json(parse_float=Decimal)
        pages.append(reply["results"])
        query = reply["next"]
    assert pages == [ROWS[:2], ROWS[2:4], ROWS[4:]]


def test_wrong_credentials_and_keys_are_refused(url):
    assert requests.post(f"{url}/auth", json={"clientId": "hers", "clientSecret": "guess"}).status_code == 401
    assert requests.post(f"{url}/auth", data="{").status_code == 400
    assert requests.get(f"{url}/items/item").status_code == 403


@pytest.mark.parametrize(
    ("path", "status", "code"),
    [
        ("/items/other", 404, "ITEM_NOT_FOUND"),
        ("/identity?itemId=item", 404, "IDENTITY_NOT_FOUND"),
        ("/bills?accountId=unknown", 404, "ACCOUNT_NOT_FOUND"),
        ("/v2/transactions?accountId=a&after=stale", 400, "INVALID_CURSOR"),
    ],
)
def test_what_the_application_cannot_read_is_an_error(url, session, path, status, code):
    reply = session.get(url + path)
    assert (reply.status_code, reply.json()["codeDescription"]) == (status, code)


def test_a_connect_token_is_issued(url, session):
    assert session.post(f"{url}/connect_token", json={}).json()["accessToken"]
