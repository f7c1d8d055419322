"""The entries that recurrences are found in and settled by. Kept in memory, and read again where they change."""

from collections import Counter
from collections.abc import Collection, Hashable, Set
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import lru_cache
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from django.db.models import QuerySet

from finance.bulk import fetch
from finance.minor_field import from_column
from planning.entries.filters import View
from planning.entries.ids import entries_named
from planning.entries.journal import merchants_changed_since
from planning.entries.kinds import UNLISTED_KINDS, Kind
from planning.entries.models import Entry
from planning.entries.rows import Part
from planning.forecast.detection import KINDS, Series, detect, party_of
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


@dataclass(frozen=True, slots=True)
class _Reading:
    """What some merchants' entries show. One merchant's say nothing about another's, unless it is `entangled`."""

    recent: list[Seen]
    series: list[Series]
    first_days: dict[tuple[str, str], date]  # by merchant and account
    paired: dict[str, str]  # the account of each row that is one leg of two
    entangled: set[str]

    def with_merchants(self, merchants: Set[str], fresh: "_Reading") -> "_Reading":
        return replace(
            self,
            recent=[row for row in self.recent if row.merchant not in merchants] + fresh.recent,
            series=[each for each in self.series if each.plan.terms.merchant not in merchants] + fresh.series,
            first_days={key: day for key, day in self.first_days.items() if key[0] not in merchants} | fresh.first_days,
        )

    def history(self) -> History:
        oldest_last = sorted(self.first_days.items(), key=itemgetter(1), reverse=True)
        return History(
            recent=sorted(sorted(self.recent, key=attrgetter("id")), key=attrgetter("day"), reverse=True),
            series=sorted(self.series, key=lambda each: (date.max - each.rows[-1].day, each.plan.terms.id)),
            first_days={account_id: day for (_, account_id), day in oldest_last},
        )


class _Kept(NamedTuple):
    version: int
    reading: _Reading
    history: History


@lru_cache(maxsize=1)
def _shelf(database: Hashable, cards: Set[str], today: date) -> list[_Kept]:
    """Holds the latest reading made under those conditions."""
    return []


def history_of(view: View, today: date) -> History:
    cards = frozenset(key for key, facts in view.household.accounts.items() if facts.is_card)
    shelf = _shelf(database_of(view), cards, today)
    kept = next(iter(shelf), None)
    if kept is None or kept.version != view.version:
        reading = (kept and _updated(kept, cards, today)) or _read(Entry.objects.all(), {}, cards, today)
        shelf[:] = [kept := _Kept(view.version, reading, reading.history())]
    return kept.history


def _updated(kept: _Kept, cards: Set[str], today: date) -> _Reading | None:
    """After a few edits, only their merchants are read again."""
    merchants = merchants_changed_since(kept.version)
    if merchants is None or merchants & kept.reading.entangled:
        return None
    fresh = _read(Entry.objects.filter(merchant__in=merchants), kept.reading.paired, cards, today)
    return None if fresh.entangled else kept.reading.with_merchants(merchants, fresh)


def _read(entries: QuerySet[Entry], paired: dict[str, str], cards: Set[str], today: date) -> _Reading:
    since = today - timedelta(RECENT_DAYS)
    found = _fetched(entries.filter(day__gte=since))
    # Most old rows are those of everyday shops, where the recent ones are enough to show a subscription.
    everyday = [merchant for merchant, times in Counter(row[_MERCHANT] for row in found).items() if times > _BUSY]
    older = entries.filter(day__gte=today - timedelta(DETECTION_DAYS), day__lt=since, kind__in=KINDS, plan_id="")
    found += _fetched(older.exclude(kind=Kind.SPENDING, merchant__in=everyday))
    paired = paired | _paired(found)
    rows = sorted(_seen(found, paired), key=attrgetter("day"), reverse=True)
    tied = (row for row in rows if row.kind in _PAIRED or row.other_account_id or not row.merchant)
    return _Reading(
        recent=[row for row in rows if row.day >= since],
        series=detect((row for row in rows if row.day <= today), cards),
        first_days={(row.merchant, row.account_id): row.day for row in rows},
        paired=paired,
        entangled={name for row in tied for name in (row.merchant, party_of(row))},
    )


def rows_named(ids: Collection[str]) -> dict[str, Seen]:
    """By the id given, which may be one that the bank has since replaced."""
    entries = entries_named(ids) if ids else {}
    events = Entry.objects.filter(
        magnitude__in={entry.magnitude for entry in entries.values()},
        event_id__in={entry.event_id for entry in entries.values()},
    )
    found = _fetched(events) if entries else []
    rows = {row.id: row for row in _seen(found, _paired(found))}
    return {key: rows[entry.event_id] for key, entry in entries.items() if entry.event_id in rows}


def _fetched(entries: QuerySet[Entry]) -> list[Any]:
    events = entries.filter(part__in=Part.LEADING, amount_minor__isnull=False).exclude(kind__in=UNLISTED_KINDS)
    return fetch(events, *_COLUMNS)


def _paired(found: list[Any]) -> dict[str, str]:
    return {row[_ROW]: row[_ACCOUNT] for row in found if row[_KIND] in _PAIRED}


def _seen(found: list[Any], paired: dict[str, str]) -> list[Seen]:
    rows = []
    for key, day, account_id, amount, *plain, plan_id, other_id, _, part, magnitude, debit in found:
        whole = (from_column(magnitude) or 0) * (-1 if debit else 1) if part else from_column(amount)
        rows.append(Seen._make((key, day, account_id, whole, *plain, bool(plan_id), paired.get(other_id, ""))))
    return rows
