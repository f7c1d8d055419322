from datetime import timedelta

from finance.models import Account
from finance.selection import Selection
from household.operations.callers import OPERATOR
from planning.reports.overview import get_overview
from planning.reports.silence import silent_accounts
from tests.banks import TODAY


def used(account, *days_ago):
    for days in days_ago:
        account.row(TODAY - timedelta(days), f"{10 + days}.00", "Padaria")


def silent():
    return [(each.account_id, each.reason, (TODAY - each.since).days) for each in silent_accounts(Selection.of())]


def test_each_account_is_judged_by_its_own_rhythm(pluggy, item, bank, card):
    used(card, 11, 12, 14, 15, 17)
    used(bank, 35, 65, 96, 126)
    used(item.card(), 200, 201)
    pluggy.sync()
    assert silent() == [(card.id, "no_rows", 11)]


def test_a_total_names_the_silent_accounts_that_it_depends_on(pluggy, bank, card):
    used(card, 11, 12, 14, 15, 17)
    pluggy.sync()
    assert [each.account_id for each in get_overview(OPERATOR, {"month": "2026-06"}).silent_accounts] == [card.id]
    assert get_overview(OPERATOR, {"month": "2026-05"}).silent_accounts is None
    assert get_overview(OPERATOR, {"account_ids": [bank.id]}).silent_accounts is None


def test_a_new_row_or_closing_the_account_ends_the_silence(pluggy, bank, card):
    used(card, 11, 12, 14, 15)
    used(bank, 21, 22, 24, 25)
    pluggy.sync()
    assert len(silent()) == 2
    used(card, 0)
    pluggy.sync()
    Account.objects.filter(id=bank.id).update(closed=True)
    assert silent() == []


def test_an_instalment_sent_ahead_is_no_sign_of_life(pluggy, card, time_machine):
    used(card, 1, 2, 3, 4, -9)
    pluggy.sync()
    time_machine.shift(timedelta(10))
    pluggy.sync()
    assert silent() == [(card.id, "no_rows", 1)]


def test_an_account_that_was_not_read_for_days_is_silent(pluggy, bank, time_machine):
    pluggy.sync()
    time_machine.shift(timedelta(3))
    assert silent() == []
    time_machine.shift(timedelta(1))
    assert silent() == [(bank.id, "not_read", 0)]


def test_an_account_is_not_silent_while_its_twin_speaks(pluggy, bank):
    used(bank, 21, 22, 24, 25)
    used(pluggy.item().bank(**bank.fields), 1)
    pluggy.sync()
    assert silent() == []
