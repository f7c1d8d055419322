"""The household's loans, imported and manual, each once and with the bank rows that paid them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta

from django.db.models import Q

from finance.days import today
from finance.models import Loan
from planning.categories.names import id_named
from planning.categories.standard import LOANS
from planning.entries.filters import Scope, View
from planning.entries.ids import entries_named
from planning.entries.kinds import UNLISTED_KINDS, Kind
from planning.entries.rows import EntryRow, Part
from planning.entries.store import entries_where
from planning.wealth.amortization import Installment
from planning.wealth.debts import Debt, Payment
from planning.wealth.models import LoanChange, LoanPayment, LoanTerms
from planning.wealth.twins import same_loans

NEAR = timedelta(days=12)  # of its due day, a payment is suggested for an instalment


def loans(view: View | None = None) -> list[Debt]:
    """Hidden and settled ones too."""
    view = view or View(Scope())
    imported, said = list(Loan.objects.select_related("connection__ownership")), LoanTerms.objects.in_bulk()
    changes = defaultdict(list)
    for change in LoanChange.objects.all() if said else ():
        changes[change.loan_id].append(change)
    debts = [Debt(own, (), changes[own.id]) for own in said.values() if own.currency]
    for twins in same_loans(imported):
        own = next((said[twin.id] for twin in twins if twin.id in said), None) or LoanTerms(id=twins[0].id)
        debts.append(Debt(own, twins, changes[own.id]))
    debts.sort(key=lambda debt: (debt.name, debt.id))
    _match_payments(debts, list(LoanPayment.objects.order_by("id")) if said else [], view)
    return debts


def loan_named(given: str, debts: Sequence[Debt]) -> Debt:
    by_id = {key: debt for debt in debts for key in (debt.id, *(source.id for source in debt.sources))}
    return by_id.get(given) or by_id[id_named(given, ((debt.id, debt.name) for debt in debts), "id", "o empréstimo")]


def paid_by(entry: EntryRow) -> int:
    """The whole debit, even if a person has split it."""
    return entry.magnitude if entry.part > 0 else abs(entry.amount_minor or 0)


def is_close(paid: int, row: Installment, debt: Debt) -> bool:
    return abs(paid - row.total) * 100 <= row.total * debt.own.tolerance_percent


def candidates(debt: Debt, rows: Sequence[Installment], near: timedelta = NEAR) -> list[EntryRow]:
    """Posted spending about as large as those instalments, and about as old."""
    totals, slack = [row.total for row in rows], debt.own.tolerance_percent
    sizes = min(totals) * (100 - slack) // 100, max(totals) * (100 + slack) // 100
    # Only the amounts are bounded on both sides, so that theirs is the index used.
    found = Q(magnitude__range=sizes, day__gte=rows[0].due - near, kind=Kind.SPENDING, part__in=Part.LEADING)
    found &= Q(currency=debt.currency, pending=False)
    return [entry for entry in entries_where(found) if entry.day <= min(rows[-1].due + near, today())]


def _match_payments(debts: Sequence[Debt], decided: Sequence[LoanPayment], view: View) -> None:
    entries = entries_named({one.entry_id for one in decided if one.entry_id}) if decided else {}
    by_id, used, rejected = {debt.id: debt for debt in debts}, set(), set()
    for one in decided:
        debt, entry = by_id.get(one.loan_id), entries.get(one.entry_id)
        if not debt:
            continue
        if entry and one.rejected:
            rejected.add((debt.id, one.number, entry.event_id))
        elif entry and entry.kind not in UNLISTED_KINDS and entry.event_id not in used:
            used.add(entry.event_id)
            debt.payments[one.number] = Payment(entry.day, paid_by(entry), entry)
        elif not one.entry_id and (row := next((row for row in debt.rows if row.number == one.number), None)):
            debt.payments[one.number] = Payment(one.day, row.total, None)
    pairs = [(*pair, debt) for debt in debts if not debt.own.hidden for pair in _likely(debt, view)]
    for _, row, entry, debt in sorted(pairs, key=lambda pair: (pair[0], pair[3].id, pair[2].id)):
        free = entry.event_id not in used and row.number not in debt.payments
        if free and (debt.id, row.number, entry.event_id) not in rejected:
            used.add(entry.event_id)
            debt.payments[row.number] = Payment(entry.day, paid_by(entry), entry, suggested=True)


def _likely(debt: Debt, view: View) -> Iterator[tuple[tuple[int, int], Installment, EntryRow]]:
    """A like amount is not enough: the category, the payee or the very centavos must agree too."""
    horizon = today() + NEAR
    if not (rows := [row for row in debt.rows if row.due <= horizon and row.number not in debt.payments]):
        return
    payees = {payment.entry.merchant for payment in debt.payments.values() if payment.entry} - {""}
    facts, totals = view.household.accounts.get(debt.own.account_id), {row.total for row in rows}
    for entry in candidates(debt, rows):
        paid, vouched = paid_by(entry), entry.category == LOANS or entry.merchant in payees
        if (facts and entry.account_id != facts.family) or not (vouched or (paid in totals and paid % 100)):
            continue
        for row in rows:
            if abs(entry.day - row.due) <= NEAR and (is_close(paid, row, debt) if vouched else paid == row.total):
                yield (abs(paid - row.total), abs((entry.day - row.due).days)), row, entry
