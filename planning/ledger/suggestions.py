"""Money that arrived from someone who owes, offered as their settlement. Never shown to a collaborator."""

from datetime import date, timedelta

from django.db.models import Q

from finance.days import today
from finance.money import HOME_CURRENCY, Minor
from household.operations.changes import Write
from household.operations.registry import writes
from household.operations.schemas import Done, Id, Output
from planning.entries.ids import require_entries, rows_of_events
from planning.entries.kinds import Kind, Reason
from planning.entries.rows import EntryRow, Part
from planning.entries.store import entries_where
from planning.ledger.books import Book, InGroup
from planning.ledger.models import Dismissal, LedgerEntry, Participant, Season
from planning.ledger.reckoning.balances import TREASURY, Balances
from planning.matching.words import fold

LOOK_BACK = timedelta(90)


class Suggestion(Output):
    """To accept it, post a settlement with its participant, `to`, amount and transaction."""

    transaction_id: str
    date: date
    description: str
    received_minor: Minor
    participant: str
    to: str
    amount_minor: Minor  # no more than they owe


def suggestions_for(book: Book, season: Season, balances: Balances) -> list[Suggestion]:
    debts = {key: -balances.of(key) for key, one in book.participants.items() if not one.person_id}
    debtors = {key: set(fold(book.name(key)).split()) for key, debt in debts.items() if debt > 0}
    if not debtors or not (book.group.league or book.household):
        return []
    entries = LedgerEntry.objects.filter(season=season)
    since = today() - LOOK_BACK
    if not entries.filter(date__lte=since).exists():
        since = min(entries.values_list("date", flat=True).order_by("date")[:1])
    arrived = Q(kind=Kind.INCOME, reason=Reason.CREDIT, part=Part.WHOLE, currency=HOME_CURRENCY, amount_minor__gt=0)
    rows = entries_where(arrived & Q(day__range=(since, today())))
    dismissed = set(Dismissal.objects.filter(group=book.group).values_list("row_id", flat=True))
    row_ids, found = rows_of_events(rows), []
    for row in sorted(rows, key=lambda row: (row.day, row.id)):
        words = set(fold(f"{row.merchant_name} {row.description}").replace("-", " ").split())
        senders = [key for key, name in debtors.items() if _sent(row, words, book.participants[key], name, debts[key])]
        if senders and dismissed.isdisjoint(row_ids[row.event_id]):
            sender = max(senders, key=lambda key: (len(debtors[key]), debts[key] == row.amount_minor))
            holder = None if book.group.league else book.holder(row.person_id)
            found.append(
                Suggestion(
                    transaction_id=row.id,
                    date=row.day,
                    description=row.description,
                    received_minor=row.amount_minor or 0,
                    participant=book.name(sender),
                    to=book.name(holder.pk if holder else TREASURY),
                    amount_minor=min(row.amount_minor or 0, debts[sender]),
                )
            )
    return found


def _sent(row: EntryRow, words: set[str], participant: Participant, name: set[str], debt: int) -> bool:
    """A first name alone is weak evidence, so then the amount has to be near the debt, or within it."""
    if row.document and row.document == participant.pix_key:
        return True
    return name <= words and (len(name) > 1 or (row.amount_minor or 0) * 10 <= debt * 11)


class Dismissed(InGroup):
    transaction_id: Id


@writes(rest="POST ledger/groups/{group}/dismissals", destructive=False)
def dismiss_settlement(write: Write, data: Dismissed) -> Done:
    """Stops suggesting that transaction as a settlement in this group."""
    group = Book.of(write.caller, data.group).group
    row_id = require_entries([data.transaction_id])[data.transaction_id].event_id
    if not Dismissal.objects.filter(group=group, row_id=row_id).exists():
        write.create(Dismissal(group=group, row_id=row_id))
    return Done()
