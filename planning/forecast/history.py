"""The entries that recurrences are found in and settled by. Kept in memory until the entries or the day change."""

from collections import Counter
from collections.abc import Collection, Hashable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache
from operator import attrgetter
from typing import Any

from django.db.models import QuerySet

from finance.bulk import fetch
from finance.minor_field import from_column
from planning.entries.filters import View
from planning.entries.ids import entries_named
from planning.entries.kinds import UNLISTED_KINDS, Kind
from planning.entries.models import Entry
from planning.entries.rows import Part
from planning.forecast.detection import KINDS, Series, detect
from planning.forecast.plans import Seen

# Long enough for a yearly charge to show twice.
DETECTION_DAYS = 760
RECENT_DAYS = 135
_BUSY = 45
_COLUMNS = (
    *("event_id", "day", "account_id", "amount_minor", "currency", "kind", "category", "merchant", "merchant_name"),
    *("document", "description", "pending", "reason", "plan_id", "other_id", "row_id", "part", "magnitude", "debit"),
)
_ACCOUNT, _KIND, _MERCHANT, _ROW = map(_COLUMNS.index, ("account_id", "kind", "merchant", "row_id"))
_PAIRED = (Kind.TRANSFER.value, Kind.WITHDRAWAL.value, Kind.BILL_PAYMENT.value)


@dataclass(frozen=True, slots=True)
class History:
    recent: list[Seen]  # with everything scheduled
    series: list[Series]
    first_days: dict[str, date]  # of each account


def database_of(view: View) -> Hashable:
    """Versions count within one database only, which its accounts' ages tell from any other."""
    return tuple(account.created_at for account in view.selection.every_account)


def history_of(view: View, today: date) -> History:
    cards = frozenset(key for key, facts in view.household.accounts.items() if facts.is_card)
    return _history((database_of(view), view.version), cards, today)


@lru_cache(maxsize=1)
def _history(version: Hashable, cards: frozenset[str], today: date) -> History:
    since = today - timedelta(RECENT_DAYS)
    recent = _fetched(Entry.objects.filter(day__gte=since))
    # Most old rows are those of everyday shops, where the recent ones are enough to show a subscription.
    visits = Counter(row[_MERCHANT] for row in recent)
    everyday = [merchant for merchant, times in visits.items() if times > _BUSY]
    older = Entry.objects.filter(day__gte=today - timedelta(DETECTION_DAYS), day__lt=since, kind__in=KINDS, plan_id="")
    rows = _seen(recent + _fetched(older.exclude(kind=Kind.SPENDING, merchant__in=everyday)))
    rows.sort(key=attrgetter("day"), reverse=True)
    return History(
        recent=[row for row in rows if row.day >= since],
        series=detect((row for row in rows if row.day <= today), cards),
        first_days={row.account_id: row.day for row in rows},
    )


def rows_named(ids: Collection[str]) -> dict[str, Seen]:
    """By the id given, which may be one that the bank has since replaced."""
    entries = entries_named(ids) if ids else {}
    events = Entry.objects.filter(
        magnitude__in={entry.magnitude for entry in entries.values()},
        event_id__in={entry.event_id for entry in entries.values()},
    )
    rows = {row.id: row for row in _seen(_fetched(events))} if entries else {}
    return {key: rows[entry.event_id] for key, entry in entries.items() if entry.event_id in rows}


def _fetched(entries: QuerySet[Entry]) -> list[Any]:
    events = entries.filter(part__in=Part.LEADING, amount_minor__isnull=False).exclude(kind__in=UNLISTED_KINDS)
    return fetch(events, *_COLUMNS)


def _seen(found: list[Any]) -> list[Seen]:
    accounts = {row[_ROW]: row[_ACCOUNT] for row in found if row[_KIND] in _PAIRED}
    rows = []
    for key, day, account_id, amount, *plain, plan_id, other_id, _, part, magnitude, debit in found:
        whole = (from_column(magnitude) or 0) * (-1 if debit else 1) if part else from_column(amount)
        rows.append(Seen._make((key, day, account_id, whole, *plain, bool(plan_id), accounts.get(other_id, ""))))
    return rows
