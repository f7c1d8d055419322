from django.db.models import Sum

from caderninho.demo.cards import Card
from caderninho.demo.ids import imported_id
from finance.models import Account, Bill, Connection, Investment, Loan, Transaction
from finance.troubles import troubles_of
from sync.foreground import import_now
from sync.models import Run
from tests.demo_household import demo_household as demo_household


def test_everything_that_the_banks_hold_is_imported_to_its_owner(demo_household):
    items = demo_household.as_items()
    for source in (account for bank in demo_household.banks for account in bank.accounts):
        account = Account.objects.get(id=imported_id(source))
        assert account.balance_minor == (-source.owed if isinstance(source, Card) else source.balance)
        assert account.rows.filter(origin="pluggy").count() == len(source.as_transactions())
        assert account.person_id == ("self" if source.bank.holder.name.startswith("Marina") else "rafael")
    assert not Transaction.objects.filter(amount_minor=None).exists()
    assert Bill.objects.count() == sum(len(bills) for item in items for bills in item.bills.values())
    assert (Investment.objects.count(), Loan.objects.count()) == (9, 1)
    assert [troubles_of(c, c.accounts.all()) for c in Connection.objects.all()] == [[]] * 6


def test_importing_again_changes_nothing(demo_household):
    import_now(force=True)
    again = Run.objects.filter(trigger="forced", status="succeeded")
    assert again.aggregate(read=Sum("rows_read"), added=Sum("rows_added"), updated=Sum("rows_updated")) == {
        "read": Transaction.objects.filter(origin="pluggy").count(),
        "added": 0,
        "updated": 0,
    }
