"""Card bills: their payments, their charges, and the lines that cancel each other."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from datetime import date
from typing import NamedTuple

from finance.contracts import BillCharge, Card, Identification
from finance.source_rows import DEBIT, POSTED, SourceRow
from planning.matching.household import AccountFacts, Household
from planning.matching.links import Verdicts
from planning.matching.pairing import Edge, SameAmount, pair_off
from planning.matching.rows import Row
from planning.matching.transfers import has_proof, member_in
from planning.matching.wordings import GOES_BACK, ISSUER_WORDS, Sign

PAYMENT_DAYS = 5
DUE_DAYS = 10
ECHO_DAYS = 3
CYCLE_DAYS = 40
CHARGE_ORIGIN, CHARGE_MARK = "bill", "#charge"

CARRIED = frozenset({Sign.CARRIED, Sign.FINANCING_CREDIT, Sign.DEBT_CLOSED})
_NO_PAYMENT = CARRIED | GOES_BACK | {Sign.FINANCING_PART}
_COSTS = frozenset({Sign.INTEREST, Sign.FEE, Sign.OPENS_WITH_COST})
_MEANS = frozenset({Sign.BOLETO, Sign.PAYMENT, Sign.PIX})
_CHARGE_NAMES = {
    "IOF": "IOF",
    "LATE_PAYMENT_FEE": "Multa por atraso",
    "LATE_PAYMENT_INTEREST": "Juros de mora",
    "LATE_PAYMENT_REMUNERATIVE_INTEREST": "Juros por atraso",
}


class BillFacts(NamedTuple):
    id: str
    account: AccountFacts
    due_date: date
    closing_date: date | None
    currency: str
    total_minor: int | None
    charges: Sequence[BillCharge]


def pays_the_card(row: Row) -> bool:
    """A card's credit for a payment of its bill."""
    says_so = Sign.BILL_PAYMENT in row.signs or Sign.PAYMENT in row.signs
    return says_so and row.account.is_card and not row.debit and row.signs.isdisjoint(_NO_PAYMENT)


def labelled_as_payment(row: Row, household: Household) -> bool:
    """A bank debit that says that it pays a card. One that went to someone outside the household pays theirs."""
    labelled = row.debit and not row.account.is_card and Sign.BILL_PAYMENT in row.signs
    return labelled and (not row.to_private_person or member_in(row, household) is not None)


def payments_shown(rows: Sequence[Row]) -> tuple[list[Row], list[Row]]:
    """The payments that cards show, and their echoes: some banks show one payment again, in other words."""
    credits = [row for row in rows if not row.debit and pays_the_card(row)]
    nearby = SameAmount(credits)
    echoes = {
        credit.id: credit
        for credit in credits
        for other in nearby.near(credit, ECHO_DAYS)
        if (other.day, other.id) < (credit.day, credit.id) and other.account.family == credit.account.family
        if other.text.folded != credit.text.folded
    }
    return [credit for credit in credits if credit.id not in echoes], list(echoes.values())


def payments(
    credits: Sequence[Row], rows: Sequence[Row], household: Household, unlikely: Set[str], echoed: bool = False
) -> Iterator[Edge]:
    """Each of those payments, with the bank debits that could have made it."""
    debits = SameAmount(row for row in (rows if credits else ()) if row.debit and not row.account.is_card)
    for credit in credits:
        for debit in debits.near(credit, PAYMENT_DAYS):
            labelled = labelled_as_payment(debit, household)
            # Some cards' boletos name the holder as their beneficiary.
            own_boleto = Sign.BOLETO in debit.signs and member_in(debit, household)
            if labelled or (_names_an_issuer(debit) if echoed else own_boleto or not debit.to_private_person):
                explained = Sign.INVESTMENT in debit.signs or has_proof(debit, household)
                rank = debit.id in unlikely, not labelled, explained, bool(debit.missing_since)
                yield (*rank, debit.days_from(credit)), credit.id, debit.id


def _names_an_issuer(debit: Row) -> bool:
    words = debit.named()[0].split()
    return bool(words) and ISSUER_WORDS.issuperset(words) and debit.signs <= _MEANS and not debit.to_private_person


def payments_of_totals(
    rows: Sequence[Row], bills: Sequence[BillFacts], paid: Sequence[Row], household: Household
) -> Iterator[Edge]:
    """Bills for which no payment is among the `paid` credits, with the labelled debits of their total."""
    debits, credits = SameAmount(row for row in rows if labelled_as_payment(row, household)), SameAmount(paid)
    for bill in _once_each(bills):
        where = (bill.total_minor or 0, bill.currency, bill.due_date)
        if all(row.account.family != bill.account.family for row in credits.around(*where, DUE_DAYS + PAYMENT_DAYS)):
            for debit in debits.around(*where, DUE_DAYS):
                yield (abs((debit.day - bill.due_date).days),), bill.id, debit.id


def cancellations(rows: Sequence[Row]) -> Iterator[Edge]:
    """'Encerramento de dívida', with the line that it cancels."""
    closings = [row for row in rows if Sign.DEBT_CLOSED in row.signs]
    nearby = SameAmount(rows if closings else ())
    for closing in closings:
        for line in nearby.near(closing, CYCLE_DAYS):
            about_debt = not line.signs.isdisjoint(_COSTS | CARRIED | {Sign.FINANCING_PART, Sign.LOAN})
            opposite = line.debit != closing.debit and line.account.family == closing.account.family
            if opposite and Sign.DEBT_CLOSED not in line.signs and (about_debt or line.day == closing.day):
                yield (not about_debt, "encerrad" not in line.text.folded, line.days_from(closing)), closing.id, line.id


def charge_rows(bill: BillFacts) -> list[Row]:
    """A bill's finance charges, as rows on its closing day."""
    rows: list[Row] = []
    seen: Counter[str] = Counter()
    for charge in bill.charges:
        if (amount := abs(int(charge.get("amount_minor", 0)))) == 0:
            continue
        kind, note = charge.get("type", "OTHER")[:40], charge.get("additional_info", "")
        seen[kind] += 1
        name = _CHARGE_NAMES.get(kind) or (note if len(note) > 3 else "Encargos")
        source = SourceRow(
            id=f"{bill.id}{CHARGE_MARK}-{kind.lower()}-{seen[kind]}",
            account_id=bill.account.id,
            date=bill.closing_date or bill.due_date,
            amount_minor=-amount,
            currency=charge.get("currency_code", bill.currency),
            direction=DEBIT,
            status=POSTED,
            description=name,
            category=None,
            identification=Identification(card=Card(bill_id=bill.id)),
        )
        rows.append(Row(source, bill.account, CHARGE_ORIGIN))
    return rows


def charges_without_rows(
    rows: Sequence[Row], bills: Sequence[BillFacts], bill_ids: dict[str, set[str]], verdicts: Verdicts
) -> tuple[list[Row], dict[str, str]]:
    """Interest, IOF and fees count once. `bill_ids` gives the bills that each shown row's copies are on.
    Also returns the row of each charge that has one."""
    twins = defaultdict(set)
    for bill in bills:
        twins[bill.account.family, bill.due_date].add(bill.id)
    charges = [(row, bill) for bill in _once_each(bills) for row in charge_rows(bill)]
    nearby = SameAmount(row for row in (rows if charges else ()) if row.debit and row.account.is_card)
    edges: list[Edge] = []
    for charge, bill in charges:
        for row in nearby.near(charge, 366):
            on_bills = bill_ids.get(row.id) or {row.card.get("bill_id", "")} - {""}
            on_this = not on_bills.isdisjoint(twins[bill.account.family, bill.due_date])
            in_its_cycle = row.day <= bill.due_date and row.days_from(charge) <= CYCLE_DAYS
            likely = not on_bills and in_its_cycle and not row.signs.isdisjoint(_COSTS)
            if row.account.family == bill.account.family and (on_this or likely):
                edges.append(((not on_this, row.days_from(charge)), charge.id, row.id))
    matched = dict(pair_off(edges, verdicts))
    return [charge for charge, _ in charges if charge.id not in matched], matched


def _once_each(bills: Sequence[BillFacts]) -> list[BillFacts]:
    """A card that is connected twice sends each bill twice."""
    sender: dict[tuple[str, date], str] = {}
    ordered = sorted(bills, key=lambda bill: (bill.account.id != bill.account.family, bill.id))
    return [b for b in ordered if sender.setdefault((b.account.family, b.due_date), b.account.id) == b.account.id]
