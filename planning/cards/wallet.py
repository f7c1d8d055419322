"""The household's cards, each once, with its calendar, plans and bills. Nothing here is stored."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple

from django.db.models import Q
from pydantic_core import from_json

from finance.bulk import fetch
from finance.contracts import BillPayment
from finance.days import add_months, day_of, today
from finance.minor_field import from_column
from finance.models import Account, AccountType, Bill
from finance.prepared import fetch_by
from finance.selection import Selection
from planning.cards.card import Card, SentBill
from planning.cards.lines import Line
from planning.cards.models import BillMark, CardTerms
from planning.cards.payments import Payment, once_each
from planning.cards.placement import SETTLING, Placement
from planning.cards.plans import Plan, Unsent
from planning.cards.sources import CardRows, billed_entries
from planning.cards.statements import BankBill, Evidence, Statement, statements
from planning.entries.ids import entries_named
from planning.entries.kinds import Kind, Reason
from planning.entries.models import Entry
from planning.entries.sources import load_household
from planning.matching.bills import DUE_DAYS

_LOOK_BACK = 2


class Placed(NamedTuple):
    placement: Placement
    lines: dict[int, list[Line]]  # by bill
    plans: list[Plan]


@dataclass
class Ledger:
    """One card's bills from some day on."""

    card: Card
    bills: list[Statement]
    placement: Placement
    payments: list[Payment]
    open_number: int
    plans: list[Plan]

    @property
    def paid_from(self) -> str | None:
        """The bank account that pays it: as a person said, or as it was last paid."""
        debited = (payment.paid_from for payment in reversed(self.payments) if payment.paid_from)
        return self.card.terms.paid_from_id or next(debited, None)


class Wallet:
    def __init__(
        self,
        since: date | None = None,
        until: date | None = None,
        card_ids: Collection[str] | None = None,
        selection: Selection | None = None,
    ) -> None:
        """It answers for the bills due between those days."""
        self.today = today()
        self.since, self.until = since, until
        self.selection, self.household = selection or Selection.of(), load_household()
        families = defaultdict(list)
        for account in self.selection.accounts:
            if account.type == AccountType.CREDIT:
                families[self.family(account.id)].append(account)
        terms = {self.family(terms.account_id): terms for terms in CardTerms.objects.order_by("revision")}
        self.cards = {
            key: Card(key, sorted(accounts, key=_freshness, reverse=True), terms.get(key) or CardTerms(account_id=key))
            for key, accounts in families.items()
            if card_ids is None or key in card_ids
        }
        self.rows = CardRows(self.cards)
        self._load_bills()

    def family(self, account_id: str) -> str:
        facts = self.household.accounts.get(account_id)
        return facts.family if facts else account_id

    def _load_bills(self) -> None:
        columns = ("account", "id", "due_date", "closing_date", "total_minor", "minimum_minor", "currency", "payments")
        for account, key, due, closing, total, minimum, currency, payments in fetch(Bill.objects.all(), *columns):
            if card := self.cards.get(self.family(account)):
                bank = BankBill(from_column(total), from_column(minimum), currency)
                card.sent.append(SentBill(key, due, closing if closing and closing <= due else None, bank, payments))
        for account, due, paid in BillMark.objects.order_by("revision").values_list("account", "due_date", "paid"):
            if card := self.cards.get(self.family(account)):
                card.marks[due] = paid

    def _first_number(self, card: Card) -> int | None:
        """A bill's standing depends on the one before it, and that one's payments on the one before that.
        Only two totals in a row from the bank make what came earlier irrelevant."""
        if self.since is None:
            return None
        stated = {number for number, bill in card.bank_bills.items() if bill.total is not None}
        latest = card.calendar.number_due(self.since) - _LOOK_BACK
        return max((number for number in stated if number <= latest and number + 1 in stated), default=None)

    @cached_property
    def _plans(self) -> list[Plan]:
        firsts = {key: self._first_number(card) for key, card in self.cards.items()}
        days = {key: self.cards[key].calendar[n].closing for key, n in firsts.items() if n is not None}
        until = self.until and add_months(self.until, _LOOK_BACK)
        recent = self.rows.plans(min(days.values()), until, days) if days else []
        return recent + (self.rows.plans(None, None, whole) if (whole := firsts.keys() - days.keys()) else [])

    def placed(self, card: Card) -> Placed:
        calendar, first = card.calendar, self._first_number(card)
        plans = [plan for plan in self._plans if plan.card_id == card.id]
        lines = {line.id: line for line in self.rows.lines(card.id, _window(card, first, self.until))}
        lines.update((part.id, part) for plan in plans for part in plan.parts)
        itemised = {card.numbers[key] for key in {line.bill_id for line in lines.values()} if key in card.numbers}
        placement = Placement(calendar, card.numbers, itemised, plans)
        placed = defaultdict(list)
        for line in lines.values():
            placed[placement.number_of(line)].append(line)
        return Placed(placement, placed, plans)

    def ledger(self, card: Card) -> Ledger:
        calendar, first = card.calendar, self._first_number(card)
        placement, placed, plans = self.placed(card)
        payable = [plan for plan in plans if plan.last.currency == card.currency]
        evidence = Evidence(
            calendar,
            card.currency,
            self.today,
            card.read_on,
            card.bank_bills,
            placed,
            {calendar.number_due(due): paid for due, paid in card.marks.items()},
            once_each(self._on_card(line for lines in placed.values() for line in lines), _on_bills(card, first)),
            _by_bill(placement, (part for plan in payable for part in plan.projected)),
            _by_bill(placement, (part for plan in payable for part in plan.skipped)),
        )
        bills = statements(evidence, first)
        if debits := self._at_banks(card, [bill for bill in bills if not bill.paid and bill.total > 0]):
            evidence.payments = once_each(evidence.payments, debits)
            bills = statements(evidence, first)
        bills = [bill for bill in bills if bill.number != first]  # its rows were not read
        return Ledger(card, bills, placement, list(evidence.payments), evidence.open_number, plans)

    def _on_card(self, lines: Iterable[Line]) -> Iterator[Payment]:
        credits = {line.id: line for line in lines if line.is_payment}
        found = fetch_by(Entry, ("id", "description", "other_id"), id=credits)
        debits = entries_named({other_id for _, _, other_id in found if other_id})
        for key, wording, other_id in found:
            paid_from = debits[other_id].account_id if other_id in debits else ""
            yield Payment(credits[key].day, -credits[key].owed, "card", key, wording, paid_from)

    def _at_banks(self, card: Card, unpaid: list[Statement]) -> list[Payment]:
        """Debits of a bill's exact total that say they pay a card, and that no card shows."""
        if not unpaid:
            return []
        debits = billed_entries().filter(
            Q(kind=Kind.BILL_PAYMENT) | Q(reason=Reason.UNKNOWN_CARD),
            magnitude__in={bill.total for bill in unpaid},
            debit=True,
            currency=card.currency,
        )
        columns = ("id", "source_day", "magnitude", "account_id", "reason", "other_id")
        return [
            Payment(day, amount, "bank", key, paid_from=account)
            for key, day, magnitude, account, reason, other_id in fetch(debits, *columns)
            if (amount := from_column(magnitude))
            and account not in self.cards
            and (reason not in (Reason.PAYS_CARD, Reason.PAYS_BILL) or other_id in card.numbers)
            and any(bill.total == amount and abs((bill.due - day).days) <= DUE_DAYS for bill in unpaid)
        ]


def _freshness(account: Account) -> tuple[bool, bool, float]:
    as_of = account.balance_as_of
    return not account.closed, account.connection is not None, as_of.timestamp() if as_of else 0


def _window(card: Card, first: int | None, until: date | None) -> Q:
    """The rows of the bills after that one, and any that could be its payments."""
    if first is None:
        return Q()
    last = card.calendar.number_due(until) + _LOOK_BACK if until else None
    named = [key for key, number in card.numbers.items() if first < number and (last is None or number <= last)]
    days = card.calendar[first].closing - SETTLING, date.max if last is None else card.calendar[last].closing
    return Q(bill_id__in=named) | Q(source_day__range=days)


def _on_bills(card: Card, first: int | None) -> list[Payment]:
    """A bill lists the payments of the bill before it, or sometimes its own; and one payment may be on both."""
    found: list[Payment] = []
    for bill in card.sent:
        number = card.numbers[bill.id]
        listed: list[BillPayment] = from_json(bill.payments) if first is None or number >= first else []
        before = card.bank_bills.get(number - 1)
        payments = []
        for payment in listed:
            amount = abs(int(payment.get("amount_minor", 0)))
            is_own = amount == bill.bank.total and not (before and before.total == amount)
            due = card.calendar[number if is_own else number - 1].due
            day = day_of(payment["payment_date"]) if "payment_date" in payment else due
            payments += [Payment(day, amount, "bill")] if amount else []
        found = once_each(found, payments) if payments else found
    return found


def _by_bill(placement: Placement, parts: Iterable[Unsent]) -> dict[int, list[Unsent]]:
    placed = defaultdict(list)
    for part in parts:
        placed[placement.number_of_part(part)].append(part)
    return placed
