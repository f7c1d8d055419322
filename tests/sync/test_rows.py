"""What becomes of each field that Pluggy sends."""

from datetime import date
from decimal import Decimal

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from finance.models import Account, Bill, Connection, Investment, Loan, Transaction
from sync.models import Run
from tests.banks import OTAVIO


def stored(row):
    return Transaction.objects.get(id=row["id"])


@pytest.mark.parametrize(
    ("kind", "sandbox", "amount", "pluggy_type", "expected"),
    [
        ("bank", False, "-5.00", "DEBIT", (-500, "DEBIT")),
        ("bank", False, "5.00", "DEBIT", (-500, "DEBIT")),
        ("bank", False, "-5.00", "CREDIT", (-500, "DEBIT")),
        ("bank", False, "5.00", None, (500, "CREDIT")),
        ("card", False, "5.00", "CREDIT", (-500, "DEBIT")),
        ("card", False, "-5.00", "DEBIT", (500, "CREDIT")),
        ("card", True, "-5.00", "CREDIT", (-500, "DEBIT")),
        ("card", False, "5.005", None, (None, "DEBIT")),
        ("card", False, "0", "DEBIT", (0, "DEBIT")),
        ("bank", False, "-9999999999999999999999999999.99", None, (1 - 10**30, "DEBIT")),
    ],
)
def test_amounts_are_signed_from_the_holders_side(pluggy, kind, sandbox, amount, pluggy_type, expected):
    account = getattr(pluggy.item(connector={"isSandbox": sandbox}), kind)()
    row = account.row("02/06", amount, "LOJA", type=pluggy_type)
    pluggy.sync()
    assert (stored(row).amount_minor, stored(row).direction) == expected
    assert stored(row).identification.get("type") == pluggy_type


@pytest.mark.parametrize(
    ("stamp", "day"),
    [
        ("2026-03-01", 1),
        ("2026-03-01T01:00:00", 1),
        ("2026-03-01T00:00:00.000Z", 1),
        ("2026-03-02T02:59:59.000Z", 1),
        ("2026-03-02T00:00:00.001Z", 1),
        ("2026-03-02T03:00:00.000Z", 2),
        ("2026-03-01T23:30:00-03:00", 1),
    ],
)
def test_the_day_is_sao_paulos(pluggy, stamp, day):
    row = pluggy.item().bank().row(stamp, "-1.00", "PADARIA")
    pluggy.sync()
    assert stored(row).date == date(2026, 3, day)


def test_the_identification_is_a_contract(pluggy):
    card = {"cardNumber": "5162 **** **** 4411", "payeeMCC": "5411", "totalAmount": Decimal("90.5"), "novelty": 1}
    boleto = {"baseAmount": Decimal("10.1"), "barcode": "2379", "interestAmount": None}
    row = (
        pluggy.item()
        .card()
        .row(
            "02/06",
            "20.00",
            "LOJA",
            currencyCode="USD",
            amountInAccountCurrency=Decimal("107.02"),
            creditCardMetadata=card | {"purchaseDate": "0001-01-01T00:00:00Z", "installmentNumber": "?"},
            paymentData={"receiver": OTAVIO | {"routingNumberISPB": 60701190}, "boletoMetadata": boleto, "payer": 7},
            merchant={"businessName": "LOJA LTDA", "cnpj": None},
            secret="never stored",
        )
    )
    pluggy.sync()
    assert stored(row).identification == {
        "source_date": "2026-06-02T14:30:00.000Z",
        "amount_in_account_currency": "107.02",
        "merchant": {"business_name": "LOJA LTDA"},
        "card": {"card_number": "4411", "payee_mcc": 5411, "total_amount_minor": "9050"},
        "payment": {
            "receiver": {
                "name": OTAVIO["name"],
                "document_number": OTAVIO["documentNumber"],
                "routing_number_ispb": "60701190",
            },
            "boleto": {"barcode": "2379", "base_amount_minor": "1010"},
        },
    }


def test_a_row_that_loses_its_card_metadata_is_cleared(pluggy):
    row = pluggy.item().card().part("02/06", "10.00", "SOFA", 1, 3)
    pluggy.sync()
    row["creditCardMetadata"] = None
    pluggy.sync()
    assert "card" not in stored(row).identification


def test_text_that_no_database_stores_is_dropped(pluggy):
    row = pluggy.item().bank().row("02/06", "-1.00", "Pix \ud83d obrigado\0 🎂 \\u0000")
    pluggy.sync()
    assert stored(row).description == "Pix  obrigado 🎂 \\u0000"


def test_absence_removes_nothing_and_an_identical_row_is_not_written(pluggy):
    bank = pluggy.item().bank()
    a, b, same = (bank.row(day, "-10.00", "LINHA") for day in ("09/05", "05/05", "01/05"))
    pluggy.sync()
    bank.rows.remove(a)
    b["amount"] = Decimal("-25.00")
    c = bank.row("06/05", "-40.00", "NOVA")
    pluggy.sync()
    assert [stored(row).amount_minor for row in (a, b, c, same)] == [-1000, -2500, -4000, -1000]
    assert Run.objects.values_list("rows_read", "rows_added", "rows_updated")[0] == (3, 1, 1)
    with CaptureQueriesContext(connection) as queries:
        pluggy.sync()
    assert not [query for query in queries if "INSERT INTO transactions" in query["sql"]]


def test_a_row_is_missing_only_after_a_healthy_read_that_reached_its_day(pluggy):
    item = pluggy.item()
    bank = item.bank()
    too_old, _, gone = (bank.row(day, "-1.00", "LINHA") for day in ("01/01", "01/03", "01/05"))
    pluggy.sync()
    bank.rows.remove(too_old)
    bank.rows.remove(gone)
    item.fields["executionStatus"] = "PARTIAL_SUCCESS"
    pluggy.sync()
    assert not Transaction.objects.exclude(missing_since=None)
    item.fields["executionStatus"] = "SUCCESS"
    pluggy.sync()
    assert [row.id for row in Transaction.objects.exclude(missing_since=None)] == [gone["id"]]
    bank.rows.append(gone)
    pluggy.sync()
    assert not Transaction.objects.exclude(missing_since=None)


def test_accounts_bills_investments_and_loans_arrive(pluggy):
    pluggy.page_size = 1
    item = pluggy.item()
    item.bank(balance=Decimal("10.1250"))
    card = item.card(balance=Decimal("300"), number="xxxx8670", creditData={"creditLimit": 5000})
    card.bill("10/05", "2431.5285", charges=[("IOF", "1.5")])
    card.bill("10/06", "1")
    item.investments.append({"id": "cdb", "name": "CDB", "amount": 110, "balance": 108, "taxes": 2, "rate": 102})
    item.loans.append({"id": "casa", "payments": {"contractOutstandingBalance": Decimal("9.99")}})
    pluggy.sync()
    assert list(Account.objects.values_list("balance_minor", "number")) == [(1012, "0002"), (-30000, "8670")]
    assert Account.objects.get(id=card.id).details == {"credit": {"credit_limit_minor": "500000"}}
    assert [(bill.total_minor, bill.charges) for bill in Bill.objects.all()] == [
        (243153, [{"type": "IOF", "amount_minor": "150"}]),
        (100, []),
    ]
    investment = Investment.objects.get()
    assert (investment.gross_minor, investment.net_minor) == (11000, 10800)
    assert investment.details == {"income_tax_minor": "200", "rate": "102"}
    assert Loan.objects.get().outstanding_minor == 999
    assert Connection.objects.values_list("name", "holder_name").get() == ("Itaú", item.holder["name"])


def test_an_unread_balance_keeps_its_old_time(pluggy, time_machine):
    item = pluggy.item()
    silent, absent, read = item.bank(), item.bank(), item.bank()
    pluggy.sync()
    before = dict(Account.objects.values_list("id", "balance_observed_at"))
    time_machine.shift(3600)
    silent.fields["balance"] = None
    item.accounts.remove(absent)
    pluggy.sync()
    assert [a.id for a in Account.objects.all() if a.balance_observed_at != before[a.id]] == [read.id]
    assert set(Account.objects.values_list("balance_minor", flat=True)) == {10000}
