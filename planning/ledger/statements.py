"""A participant's statement for a season, and the treasury's."""

from collections import defaultdict

from django.db.models import Q, Sum

from finance.money import Minor
from household.operations.schemas import Output
from planning.ledger.books import Book, balances_in, party_id
from planning.ledger.lines import LedgerLine, lines_of
from planning.ledger.models import Kind, LedgerEntry, Season
from planning.ledger.reckoning.balances import TREASURY, Balances, Party

LATEST_ADJUSTMENTS = 100


class RoundTotal(Output):
    round: int
    amount_minor: Minor
    modules_minor: dict[str, Minor]


class LedgerStatement(Output):
    id: str
    name: str
    balance_minor: Minor
    totals_minor: dict[str, Minor]  # by kind; they add up to the balance
    rounds: list[RoundTotal]
    adjustments: list[LedgerLine]  # the latest; final prizes are among them


class Treasury(Output):
    balance_minor: Minor  # with the participants' balances, zero
    cash_minor: Minor  # received less paid out, in this season and the earlier ones
    to_receive_minor: Minor
    to_pay_minor: Minor


def involving(party: Party) -> Q:
    """Expenses and their shares only pass through the treasury."""
    sides = Q(debtor=party) | Q(creditor=party)
    return sides & ~Q(kind__in=(Kind.EXPENSE, Kind.SHARE)) if party is TREASURY else sides


def statement_of(book: Book, season: Season, party: Party, balances: Balances) -> LedgerStatement:
    adjustments = LedgerEntry.objects.filter(involving(party), season=season, kind=Kind.ADJUSTMENT)
    ids = sorted(adjustments.values_list("id", flat=True))[-LATEST_ADJUSTMENTS:]
    totals = balances.by_heading[party]
    kinds = [kind for kind in Kind if party is not TREASURY or kind not in (Kind.EXPENSE, Kind.SHARE)]
    return LedgerStatement(
        id=party_id(party),
        name=book.name(party),
        balance_minor=balances.of(party),
        totals_minor={kind.value: totals[kind.value] for kind in kinds if totals[kind.value]},
        rounds=[] if party is None else _rounds(season, party),
        adjustments=lines_of(book, list(LedgerEntry.objects.filter(id__in=ids).order_by("-id"))),
    )


def treasury_of(book: Book, season: Season, balances: Balances) -> Treasury:
    so_far = [earlier for earlier in book.seasons if earlier.pk <= season.pk]
    owed = [balances.of(key) for key in book.participants]
    return Treasury(
        balance_minor=balances.of(TREASURY),
        cash_minor=-balances_in(so_far, kind=Kind.SETTLEMENT).of(TREASURY),
        to_receive_minor=-sum(balance for balance in owed if balance < 0),
        to_pay_minor=sum(balance for balance in owed if balance > 0),
    )


def _rounds(season: Season, participant: int) -> list[RoundTotal]:
    entries = LedgerEntry.objects.filter(season=season, kind__in=(Kind.CHARGE, Kind.PRIZE), round__isnull=False)
    flows = []
    for debtor, creditor in ((participant, TREASURY), (TREASURY, participant)):
        sums = entries.filter(debtor=debtor, creditor=creditor).values_list("round", "module")
        for number, module, total in sums.annotate(total=Sum("amount_minor")):
            flows.append(((number, module), debtor, creditor, total))
    rounds: dict[int, dict[str, int]] = defaultdict(dict)
    for (number, module), amount in sorted(Balances(flows).by_heading[participant].items()):
        if amount:
            rounds[number][module] = amount
    return [RoundTotal(round=n, amount_minor=sum(of.values()), modules_minor=of) for n, of in rounds.items()]
