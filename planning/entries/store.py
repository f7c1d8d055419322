"""Writes entries where they differ from what is stored, and keeps the rollup in step."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from operator import attrgetter, itemgetter

from django.db.models import Q, QuerySet

from finance.bulk import delete, fetch, upsert
from finance.minor_field import from_column
from finance.prepared import fetch_by
from finance.rollups import Counted, roll_up
from planning.entries.journal import note_change
from planning.entries.models import Entry, EntryRollup
from planning.entries.rows import EntryRow

# What was stored and what is now; either may be None.
Difference = tuple[EntryRow | None, EntryRow | None]


def replace_entries(scope: Q, entries: Sequence[EntryRow], revision: int) -> list[Difference]:
    """Afterwards those are the only entries in that scope."""
    stored = {entry.id: entry for entry in entries_where(scope)}
    # An id may be held by an entry outside the scope: that of a row whose amount changed.
    stored.update((entry.id, entry) for entry in entries_with(id={entry.id for entry in entries} - stored.keys()))
    differences: list[Difference] = [(old, new) for new in entries if (old := stored.pop(new.id, None)) != new]
    # By day, so that the entries of a period lie close together.
    upsert(Entry, EntryRow._fields, sorted((new for _, new in differences if new), key=attrgetter("day")))
    delete(Entry, stored.keys())
    differences += ((old, None) for old in stored.values())
    if differences:
        removed, added = [old for old, _ in differences if old], [new for _, new in differences if new]
        for rollup in EntryRollup.__subclasses__():
            roll_up(rollup, counted(rollup, removed), counted(rollup, added))
        note_change(revision, {entry.merchant for pair in differences for entry in pair if entry})
    return differences


def entries_with(**keys: Collection[object]) -> list[EntryRow]:
    """Those whose columns are among those values."""
    return [_exact(EntryRow._make(row)) for row in fetch_by(Entry, EntryRow._fields, **keys)]


def entries_where(condition: Q) -> list[EntryRow]:
    return entries_in(Entry.objects.filter(condition))


def entries_in(entries: QuerySet[Entry]) -> list[EntryRow]:
    return [_exact(EntryRow._make(row)) for row in fetch(entries, *EntryRow._fields)]


def _exact(entry: EntryRow) -> EntryRow:
    if type(entry.amount_minor) is int and type(entry.magnitude) is int and entry.original_minor is None:
        return entry
    amounts = {name: from_column(getattr(entry, name)) for name in ("amount_minor", "magnitude", "original_minor")}
    return entry._replace(**amounts)  # type: ignore[arg-type]


def counted(rollup: type[EntryRollup], entries: Iterable[EntryRow]) -> Iterator[Counted]:
    day_of, dimensions_of = attrgetter(rollup.DAY), itemgetter(*map(EntryRow._fields.index, rollup.DIMENSIONS))
    return ((day_of(entry), entry.amount_minor, dimensions_of(entry)) for entry in filter(rollup.takes, entries))
