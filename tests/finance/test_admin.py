from caderninho.demo.ids import imported_id
from finance.models import Account, Bill, Investment, Loan, Transaction
from household.models import AuditEntry
from sync.models import Run
from tests.demo_household import demo_household as demo_household
from tests.household.test_admin import address


def test_only_closed_can_be_changed_in_an_account(demo_household, browser_session):
    account = Account.objects.filter(id=imported_id(demo_household.bb))
    before = account.values().get()
    browser_session.post(address(Account, "change", before["id"]), {"closed": "on", "name": "X", "balance_minor": 1})
    assert account.values().get() == before | {"closed": True}
    assert (AuditEntry.objects.first().operation, AuditEntry.objects.first().door) == ("close_account", "admin")
    for page in (address(Account, "add"), address(Account, "delete", before["id"])):
        assert browser_session.post(page, {"post": "yes"}).status_code == 403


def test_what_the_banks_said_is_shown_as_money_and_never_written(demo_household, browser_session):
    assert "−US$\N{NO-BREAK SPACE}89,00" in browser_session.get(address(Transaction, "changelist") + "?q=inkwell").text
    for model in (Transaction, Bill, Investment, Loan, Run):
        key = model.objects.first().pk
        for page in (address(model, "add"), address(model, "change", key), address(model, "delete", key)):
            assert browser_session.post(page, {"post": "yes"}).status_code == 403
