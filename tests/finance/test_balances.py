from decimal import Decimal

from finance.balances import list_balances
from finance.models import Account
from sync.connections import update_connection
from tests.banks import OTAVIO

ONE_LIMIT = {"disaggregatedCreditLimits": [{"consolidationType": "CONSOLIDADO"}]}


def totals(caller):
    return [(t.currency, t.bank_minor, t.cards_minor, t.net_minor) for t in list_balances(caller).totals]


def test_each_currency_has_its_own_total_and_an_unknown_balance_is_counted_apart(pluggy, caller, browser_session):
    item = pluggy.item()
    item.bank(balance=Decimal("7.00"), currencyCode="AUD")
    item.bank(balance=Decimal("1000.10"))
    item.bank(balance=None)
    item.card(balance=Decimal("300.25"))
    pluggy.sync()

    assert totals(caller) == [("BRL", 100010, -30025, 69985), ("AUD", 700, 0, 700)]
    page = browser_session.get("/contas/").text
    assert "R$\xa0699,85" in page
    assert "Sem contar 1 saldo desconhecido" in page


def test_a_joint_account_seen_through_two_connections_counts_once(pluggy, caller, time_machine):
    joint = {"bankData": {"transferNumber": "341/0001/12345-6"}}
    pluggy.item(lastUpdatedAt="2026-06-10T09:00:00Z").bank(number="12345-6", balance=Decimal("50"), **joint)
    pluggy.item(OTAVIO, lastUpdatedAt="2026-06-14T09:00:00Z").bank(number="00123456", balance=Decimal("80"), **joint)
    pluggy.item().bank(number="12345-6", balance=Decimal("1"), bankData={"transferNumber": "260/0001/12345-6"})
    pluggy.sync()
    assert totals(caller) == [("BRL", 8100, 0, 8100)]


def test_cards_that_repeat_one_credit_line_count_once(pluggy, caller):
    item = pluggy.item()
    for credit in (ONE_LIMIT, ONE_LIMIT, {}):
        item.card(balance=Decimal("200"), creditData=credit)
    pluggy.sync()
    assert totals(caller) == [("BRL", 0, -40000, -40000)]


def test_a_disconnected_bank_leaves_the_total(pluggy, caller):
    gone = pluggy.item()
    gone.bank(balance=Decimal("5"))
    pluggy.item().bank(balance=Decimal("3"))
    pluggy.sync()
    update_connection(caller, {"id": gone.id, "disconnected": True})
    assert totals(caller) == [("BRL", 300, 0, 300)]


def test_an_absent_account_is_said_until_it_is_marked_closed(pluggy, caller, browser_session):
    item = pluggy.item()
    item.bank(balance=Decimal("3"))
    gone = item.bank(balance=Decimal("5"))
    pluggy.sync()
    item.accounts.remove(gone)
    pluggy.sync()
    assert "podem estar incompletos" in browser_session.get("/contas/").text
    assert "não veio na última importação" in browser_session.get(f"/contas/detalhes/{gone.id}/").text

    assert browser_session.get(f"/contas/encerrar/{gone.id}/").status_code == 405
    assert "podem estar incompletos" not in browser_session.post(f"/contas/encerrar/{gone.id}/", follow=True).text
    assert totals(caller) == [("BRL", 300, 0, 300)]
    browser_session.post(f"/contas/encerrar/{gone.id}/", {"reopen": 1})
    assert not Account.objects.get(id=gone.id).closed


def test_the_page_takes_the_same_few_queries_for_many_accounts(pluggy, browser_session, django_assert_max_num_queries):
    for _ in range(8):
        item = pluggy.item()
        item.bank()
        item.card()
    pluggy.sync()
    with django_assert_max_num_queries(10):
        assert browser_session.get("/contas/").text.count("/contas/detalhes/") == 16
