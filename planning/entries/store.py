"""Writes entries where they differ from what is stored, and keeps the rollup in step."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import attrgetter, itemgetter

from django.db.models import Q, QuerySet

from finance.bulk import delete, fetch, upsert
from finance.days import month_number
from finance.minor_field import from_column
from planning.entries.models import Entry, MonthlyTotal, ViewState
from planning.entries.rows import EntryRow

# What was stored and what is now; either may be None.
Difference = tuple[EntryRow | None, EntryRow | None]

DIMENSIONS = ("month", "account_id", "space_id", "person_id", "category", "kind", "debit", "currency")
_FIGURES = ("amount_minor", "count", "unknown")
_KEY = "|".join(["%s"] * (1 + len(DIMENSIONS)))
_dimensions_of = itemgetter(*map(EntryRow._fields.index, DIMENSIONS))


def replace_entries(scope: Q, entries: Sequence[EntryRow], revision: int) -> list[Difference]:
    """Afterwards those are the only entries in that scope."""
    stored = {entry.id: entry for entry in entries_where(scope)}
    # An id may be held by an entry outside the scope: that of a row whose amount changed.
    stored.update(
        (entry.id, entry) for entry in entries_where(Q(id__in={entry.id for entry in entries} - stored.keys()))
    )
    differences: list[Difference] = [(old, new) for new in entries if (old := stored.pop(new.id, None)) != new]
    # By day, so that the entries of a period lie close together.
    upsert(Entry, EntryRow._fields, sorted((new for _, new in differences if new), key=attrgetter("day")))
    delete(Entry, stored.keys())
    differences += ((old, None) for old in stored.values())
    if differences:
        _roll_up(differences)
        ViewState.objects.update(version=revision)
    return differences


def entries_where(condition: Q) -> list[EntryRow]:
    return entries_in(Entry.objects.filter(condition))


def entries_in(entries: QuerySet[Entry]) -> list[EntryRow]:
    return [_exact(EntryRow._make(row)) for row in fetch(entries, *EntryRow._fields)]


def _exact(entry: EntryRow) -> EntryRow:
    if type(entry.amount_minor) is int and type(entry.magnitude) is int and entry.original_minor is None:
        return entry
    amounts = {name: from_column(getattr(entry, name)) for name in ("amount_minor", "magnitude", "original_minor")}
    return entry._replace(**amounts)  # type: ignore[arg-type]


def _roll_up(differences: Iterable[Difference]) -> None:
    changes: dict[tuple[object, ...], list[int]] = defaultdict(lambda: [0, 0, 0])
    for old, new in differences:
        for sign, entry in ((-1, old), (1, new)):
            if entry:
                change = changes[(month_number(entry.day), *_dimensions_of(entry))]
                change[0] += sign * (entry.amount_minor or 0)
                change[1] += sign
                change[2] += sign * (entry.amount_minor is None)
    totals = {_KEY % dimensions: (dimensions, change) for dimensions, change in changes.items() if any(change)}
    for key, amount, count, unknown in fetch(MonthlyTotal.objects.filter(id__in=totals), "id", *_FIGURES):
        change = totals[key][1]
        change[:] = change[0] + (from_column(amount) or 0), change[1] + count, change[2] + unknown
    kept = [(key, *dimensions, *total) for key, (dimensions, total) in totals.items() if total[1]]
    upsert(MonthlyTotal, ("id", "calendar_month", *DIMENSIONS, *_FIGURES), kept)
    delete(MonthlyTotal, [key for key, (_, total) in totals.items() if not total[1]])
