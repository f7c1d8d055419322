"""A debit that was no spending, and that the bank undid. Taken for a refund, its credit would lower spending."""

from collections.abc import Iterator, Sequence, Set

from planning.matching.bills import labelled_as_payment
from planning.matching.household import Household
from planning.matching.pairing import Edge, SameAmount
from planning.matching.rows import Row
from planning.matching.transfers import has_proof
from planning.matching.wordings import FAILURE_WORDS, GOES_BACK, Sign
from planning.matching.words import REFUND_WORDS

REVERSAL_DAYS = 10
_UNDOES = GOES_BACK | {Sign.REJECTED}


def of_payments(rows: Sequence[Row], paid: Sequence[Row], household: Household) -> Iterator[Edge]:
    """Of cards' bills. `paid` are debits that are taken for a card's payments, whatever their words."""
    return (edge for purpose, edge in _reversals(rows, paid, household) if purpose is Sign.BILL_PAYMENT)


def of_the_rest(rows: Sequence[Row], household: Household) -> Iterator[Edge]:
    """Withdrawals, and transfers that reached no other account."""
    return (edge for _, edge in _reversals(rows, (), household))


def unknown_to_cards(bounced: Sequence[Row], rows: Sequence[Row]) -> set[str]:
    """Those of which no card shows the reversal. A payment that a card kept was then made by another debit."""
    on_cards = (row for row in (rows if bounced else ()) if row.account.is_card and row.debit)
    taken_back = SameAmount(row for row in on_cards if Sign.RETURN in row.signs)
    return {debit.id for debit in bounced if not taken_back.near(debit, REVERSAL_DAYS)}


def _reversals(rows: Sequence[Row], paid: Sequence[Row], household: Household) -> Iterator[tuple[Sign, Edge]]:
    credits = [row for row in rows if not (row.debit or row.account.is_card or row.signs.isdisjoint(_UNDOES))]
    amounts, known = {credit.magnitude for credit in credits}, {debit.id for debit in paid}
    debits = SameAmount(row for row in ((*rows, *paid) if credits else ()) if row.magnitude in amounts and row.debit)
    for credit in credits:
        earlier = [
            (debit, _purpose(debit, known, household))
            for debit in debits.near(credit, REVERSAL_DAYS)
            if debit.day <= credit.day and debit.account.family == credit.account.family
        ]
        if Sign.PIX in credit.signs:
            earlier = [(debit, purpose) for debit, purpose in earlier if Sign.PIX in debit.signs] or earlier
        last_spent = max((debit.day for debit, purpose in earlier if not purpose), default=None)
        for debit, purpose in earlier:
            is_latest = last_spent is None or last_spent <= debit.day
            if purpose and (purpose in credit.signs or (is_latest and _names_nothing_else(credit, debit))):
                rank = debit.id in known, purpose not in credit.signs & debit.signs, debit.days_from(credit)
                yield purpose, (rank, credit.id, debit.id)


def _purpose(debit: Row, paid: Set[str], household: Household) -> Sign | None:
    """None if it was spent."""
    if debit.id in paid or (labelled_as_payment(debit, household) and Sign.EXPENSE not in debit.signs):
        return Sign.BILL_PAYMENT
    if Sign.CASH in debit.signs:
        return Sign.CASH
    return Sign.SAME_HOLDER if Sign.BOLETO not in debit.signs and has_proof(debit, household) else None


def _names_nothing_else(credit: Row, debit: Row) -> bool:
    if credit.merchant or "compra" in credit.text.folded or credit.document not in ("", debit.document):
        return False
    named = set(credit.named()[0].split()) - REFUND_WORDS - FAILURE_WORDS
    return named <= {*debit.text.words, *debit.named()[0].split()}
