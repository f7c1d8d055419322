"""A debit that was no spending, and that the bank undid. Taken for a refund, its credit would lower spending."""

from collections.abc import Iterator, Sequence

from planning.matching.bills import labelled_as_payment
from planning.matching.household import Household
from planning.matching.pairing import Edge, SameAmount
from planning.matching.rows import Row
from planning.matching.transfers import has_proof
from planning.matching.wordings import GOES_BACK, Sign
from planning.matching.words import REFUND_WORDS

REVERSAL_DAYS = 10


def reversed_payments(rows: Sequence[Row], paid: Sequence[Row], household: Household) -> Iterator[Edge]:
    """Of cards' bills. `paid` are the debits that a card shows as its payments."""
    known = {debit.id for debit in paid}
    for credit, debit in _undoing(rows, [*rows, *paid]):
        pays_a_card = debit.id in known or (labelled_as_payment(debit, household) and Sign.EXPENSE not in debit.signs)
        if pays_a_card and (Sign.BILL_PAYMENT in credit.signs or _names_nothing_else(credit, debit)):
            yield (debit.id in known, debit.days_from(credit)), credit.id, debit.id


def reversed_moves(rows: Sequence[Row], household: Household) -> Iterator[Edge]:
    """Withdrawals, and transfers that reached no other account."""
    for credit, debit in _undoing(rows, rows):
        is_cash = Sign.CASH in debit.signs & credit.signs
        is_own = Sign.BOLETO not in debit.signs and has_proof(debit, household)
        if is_cash or (is_own and _names_nothing_else(credit, debit)):
            yield (debit.days_from(credit),), credit.id, debit.id


def _undoing(rows: Sequence[Row], debits: Sequence[Row]) -> Iterator[tuple[Row, Row]]:
    """Each bank credit that says that it gives something back, with the equal debits of its account before it."""
    credits = [row for row in rows if not (row.debit or row.account.is_card or row.signs.isdisjoint(GOES_BACK))]
    amounts = {credit.magnitude for credit in credits}
    nearby = SameAmount(row for row in (debits if credits else ()) if row.magnitude in amounts and row.debit)
    for credit in credits:
        for debit in nearby.near(credit, REVERSAL_DAYS):
            if debit.day <= credit.day and debit.account.family == credit.account.family:
                yield credit, debit


def _names_nothing_else(credit: Row, debit: Row) -> bool:
    if credit.merchant or "compra" in credit.text.folded or credit.document not in ("", debit.document):
        return False
    return set(credit.named()[0].split()) - REFUND_WORDS <= {*debit.text.words, *debit.named()[0].split()}
