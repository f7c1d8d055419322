from decimal import Decimal
from functools import partial

import pytest

from finance.source_queries import caderninho_aggregate, caderninho_transactions
from household.operations.refusals import Refusal
from sync.admission import force_sync
from sync.foreground import finish_runs
from tests.plans import on_sqlite, plans_of

HUGE = "9999999999999999999999999999.99"


@pytest.fixture
def home(pluggy):
    bank, card = pluggy.item().bank(), pluggy.item().card()
    bank.row("02/04", "-10.00", "FARMÁCIA SÃO JOÃO", category=None)["category"] = "Pharmacy"
    bank.row("03/05", "50.00", "Pix 100% [teste]*")
    bank.row("04/05", "-0.005", "FINA")
    bank.row("05/05", "-200.00", "PENDENTE", pending=True)
    bank.row("16/06", "-3000.00", "FUTURA")
    card.row("06/05", "7.00", "farmacia central")
    card.row("07/05", "12.50", "SHOP", currencyCode="USD")
    pluggy.sync()
    return bank, card


def found(caller, **query):
    return [row.description for row in caderninho_transactions(caller, query).transactions]


def totals(caller, **query):
    result = caderninho_aggregate(caller, query)
    return {t.currency: (t.total_minor, t.count, t.unknown_amount_count) for t in result.totals}


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        ("count", {"BRL": (None, 6, 1), "USD": (None, 1, 0)}),
        ("debits", {"BRL": (1700, 3, 1), "USD": (1250, 1, 0)}),
        ("credits", {"BRL": (5000, 1, 0)}),
        ("cash_flow", {"BRL": (4000, 3, 1)}),
    ],
)
def test_totals_take_posted_rows_up_to_today(home, assistant, metric, expected):
    assert totals(assistant, metric=metric) == expected


def test_totals_are_grouped(home, assistant):
    def groups(by):
        result = caderninho_aggregate(assistant, {"metric": "debits", "group_by": by, "currency": "BRL"})
        return {group.key: group.total_minor for group in result.groups}

    assert groups("month") == {"2026-04": 1000, "2026-05": 700}
    assert groups("category") == {"Pharmacy": 1000, None: 700}
    assert groups("account") == {home[0].id: 1000, home[1].id: 700}


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"description": "farmácia são"}, ["FARMÁCIA SÃO JOÃO"]),
        ({"description": "FARMACIA"}, ["farmacia central"]),
        ({"description": "0% [TESTE]*"}, ["Pix 100% [teste]*"]),
        ({"description": "f_na"}, []),
        ({"description": "f?na"}, []),
        ({"description": "f.na"}, []),
        ({"from": "2026-05-05", "to": "2026-05-06"}, ["farmacia central", "PENDENTE"]),
        ({"status": "PENDING"}, ["PENDENTE"]),
        ({"direction": "CREDIT"}, ["Pix 100% [teste]*"]),
        ({"category": "Pharmacy"}, ["FARMÁCIA SÃO JOÃO"]),
        ({"currency": "usd"}, ["SHOP"]),
        ({"currency": "BRL", "min_amount_minor": "-700", "max_amount_minor": "0"}, ["farmacia central"]),
        ({"person_id": "self", "profile_id": "default", "from": "2026-06-01"}, ["FUTURA"]),
    ],
)
def test_filters(home, assistant, query, expected):
    assert found(assistant, **query) == expected


@pytest.mark.parametrize(
    ("query", "code"),
    [
        ({"account_ids": ["nenhuma"]}, "NOT_FOUND"),
        ({"connection_ids": ["nenhuma"]}, "NOT_FOUND"),
        ({"person_id": "ninguem"}, "NOT_FOUND"),
        ({"profile_id": "nenhum"}, "NOT_FOUND"),
        ({"min_amount_minor": "1"}, "INVALID_INPUT"),
        ({"currency": "BRL", "min_amount_minor": 1.5}, "INVALID_INPUT"),
        ({"from": "2026-02-01", "to": "2026-01-01"}, "INVALID_INPUT"),
        ({"limit": 201}, "INVALID_INPUT"),
        ({"cursor": "não é um cursor"}, "INVALID_INPUT"),
        ({"description": "a\0"}, "INVALID_INPUT"),
        ({"unheard_of": 1}, "INVALID_INPUT"),
    ],
)
def test_bad_input_is_refused(home, assistant, query, code):
    with pytest.raises(Refusal, match=code):
        caderninho_transactions(assistant, query)


def test_thirty_digits_are_summed_and_compared_exactly(pluggy, assistant):
    bank = pluggy.item().bank()
    for amount in (HUGE, HUGE, f"-{HUGE}", "9999999999.99", "10000000000.00", "-10000000000.00", "-0.01"):
        bank.row("01/06", amount, amount)
    pluggy.sync()
    assert totals(assistant, metric="credits")["BRL"][0] == 2 * (10**30 - 1) + 2 * 10**12 - 1
    assert totals(assistant, metric="cash_flow")["BRL"][0] == 10**30 + 10**12 - 3
    assert found(assistant, currency="BRL", max_amount_minor=str(-(10**12) - 1)) == [f"-{HUGE}"]
    between = {"currency": "BRL", "min_amount_minor": "-1", "max_amount_minor": str(10**12)}
    assert sorted(found(assistant, **between)) == ["-0.01", "10000000000.00", "9999999999.99"]


def test_paging_loses_and_repeats_nothing(pluggy, assistant):
    item = pluggy.item()
    ids = [account.row("01/06", "-4.40", "METRO")["id"] for account in (item.bank(), item.bank()) for _ in range(5)]
    pluggy.sync()
    listed, cursor = [], None
    for _ in range(4):
        page = caderninho_transactions(assistant, {"limit": 3, "cursor": cursor})
        listed, cursor = listed + [row.id for row in page.transactions], page.next_cursor
    assert (listed, cursor) == (ids[::-1], None)


def test_a_cursor_restarts_only_when_its_own_data_changed(pluggy, home, assistant, caller):
    bank, card = home
    query = {"account_ids": [bank.id], "limit": 1}
    query["cursor"] = caderninho_transactions(assistant, query).next_cursor
    card.row("08/05", "1.00", "NOVA")
    pluggy.sync()
    assert found(assistant, **query) == ["PENDENTE"]
    with pytest.raises(Refusal, match="INVALID_INPUT"):
        found(assistant, **query, status="POSTED")
    bank.rows[0]["amount"] = Decimal("-11.00")
    finish_runs([force_sync(caller, {"connection_ids": [bank.item.id]}).connections[0].import_id])
    with pytest.raises(Refusal, match="RESTART_REQUIRED"):
        found(assistant, **query)


def test_only_results_that_cover_a_failed_connection_are_partial(pluggy, home, assistant):
    bank, card = home
    pluggy.faults[f"/items/{card.item.id}"] = [(404, {})]
    pluggy.sync()
    assert caderninho_aggregate(assistant).partial_connection_ids == [card.item.id]
    assert caderninho_transactions(assistant, {"account_ids": [card.id]}).partial
    assert not caderninho_aggregate(assistant, {"connection_ids": [bank.item.id]}).partial


@on_sqlite
def test_a_page_is_read_in_index_order(home, assistant):
    for query in ({"limit": 1}, {"limit": 1, "account_ids": [home[0].id]}):
        query["cursor"] = caderninho_transactions(assistant, query).next_cursor
        (plan,) = plans_of(partial(caderninho_transactions, assistant, query), "transactions")
        assert plan.startswith("SEARCH transactions USING INDEX transaction_by_date")
        assert "TEMP B-TREE" not in plan


@on_sqlite
@pytest.mark.parametrize("query", [{"description": "a"}, {"currency": "BRL", "max_amount_minor": "0"}])
def test_a_search_is_summed_without_reading_the_table(home, assistant, query):
    (plan,) = plans_of(partial(caderninho_aggregate, assistant, query | {"metric": "debits"}), "transactions")
    assert "COVERING INDEX transaction_by_date" in plan
