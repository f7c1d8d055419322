"""Sums of entries up to today: from a rollup that has their columns, and from the entries where none has."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from functools import lru_cache
from typing import Any

from django.db.models import Count, Q, QuerySet

from finance.bulk import run, sql_of
from finance.days import today
from finance.minor_field import from_column
from finance.prepared import prepared
from finance.rollups import Total, month_sums, row_sums
from finance.stretches import Days, stretches
from planning.cards.basis_sums import change_by
from planning.entries.filters import View
from planning.entries.models import Entry, EntryRollup, MonthlyTotal
from planning.reports.models import MerchantTotal

Columns = tuple[str, ...]
Part = tuple[tuple[Any, ...], Total]
Totals = dict[tuple[Any, ...], Total]

_MONTHS_TO_A_ROW: dict[type[EntryRollup], int] = {MonthlyTotal: 1, MerchantTotal: 12}
_BY_MERCHANT = {"merchant", "kind", "currency", "merchant_name"}  # what the index of merchants holds
_FEW_DAYS = timedelta(days=20)
_SAMPLE = 200


def summed(view: View, by: Sequence[str], where: Q | None = None) -> Totals:
    """By those columns of an entry. `where` adds conditions on the monthly rollup's dimensions."""
    where, by = view.on_dimensions & (where or Q()), tuple(by)
    if "merchant" not in by:
        return _summed(view, by, where)
    # With the merchant first, SQLite would read every entry through their index, and in no useful order.
    named = _summed(view, ("merchant_name", *by), where)
    for key, total in named.items():
        total.merchant_name = key[0]
    return _joined((key[1:], total) for key, total in named.items())


def _summed(view: View, by: Columns, where: Q) -> Totals:
    details, untagged = view.on_details, tuple(column for column in by if column != "tags")
    if view.is_redated and _rollup_with(by, where & details) is MonthlyTotal:
        kept, moved, left = change_by(view.query.basis, _period(view), view.families, by, where & details)
        own_days = _of_rollup(view, MonthlyTotal, by, where & details & kept)
        return _less(_joined([*own_days.items(), *_keyed(by, moved)]), _keyed(by, left))
    if view.is_redated:
        return _of_entries(view, by, where & details)
    if rollup := _rollup_with(by, where & details):
        return _of_rollup(view, rollup, by, where & details)
    if rollup := _rollup_with(untagged, where & details):  # few entries have tags, and the rollup knows the rest
        tagged, place = _of_entries(view, by, where & details & Q(tags__gt="")), by.index("tags")
        less = ((key[:place] + key[place + 1 :], total) for key, total in tagged.items())
        rest = _less(_of_rollup(view, rollup, untagged, where & details), less)
        return tagged | {(*key[:place], "", *key[place:]): total for key, total in rest.items()}
    if view.is_long and (rollup := _rollup_with(by, where)) and _matches_most(details):
        return _less(_of_rollup(view, rollup, by, where), _of_entries(view, by, where & ~details).items())
    return _of_entries(view, by, where & details & view.shortcut)


@lru_cache(maxsize=256)
def _rollup_with(by: Columns, where: Q) -> type[EntryRollup] | None:
    columns = {*by, *where.referenced_base_fields}
    return next((rollup for rollup in _MONTHS_TO_A_ROW if columns <= set(rollup.DIMENSIONS)), None)


def _period(view: View) -> tuple[date | None, date]:
    return view.days[0], min(view.days[1] or date.max, today())


def _matches_most(details: Q) -> bool:
    """Going by a sample, as ids are random. A wrong guess costs time, and changes no result."""
    sample = Entry.objects.order_by("id").values("id")[:_SAMPLE]
    counts = Entry.objects.filter(id__in=sample).aggregate(matching=Count("id", filter=details), all=Count("*"))
    return bool(2 * counts["matching"] > counts["all"])


def _of_rollup(view: View, rollup: type[EntryRollup], by: Columns, where: Q) -> Totals:
    months, plus, less = stretches(*_period(view), today(), _MONTHS_TO_A_ROW[rollup])
    whole = _rolled_sums(rollup, by, where, months) if months else []
    added, removed = ([row for days in odd for row in _daily_sums(by, where, days)] for odd in (plus, less))
    return _less(_joined(_keyed(by, whole + added)), _keyed(by, removed))


def _of_entries(view: View, by: Columns, where: Q) -> Totals:
    first, last = _period(view)
    # Negated, the day leads SQLite to no index: all history is read faster straight from the table.
    is_whole = first is None and not (view.is_redated or "search" in where.referenced_base_fields)
    period = ~Q(day__gt=last) if is_whole else Q(day__range=(first or date.min, last))
    return _joined(_keyed(by, run(sql_of(row_sums(view.table.filter(where, period), by)))))


@prepared
def _rolled_sums(rollup: type[EntryRollup], by: Columns, where: Q, months: tuple[int, int]) -> QuerySet[Any, Any]:
    return month_sums(rollup._default_manager.filter(where, calendar_month__range=months), by)


@prepared
def _daily_sums(by: Columns, where: Q, days: Days) -> QuerySet[Any, Any]:
    entries, columns = Entry.objects.filter(where, day__range=days), {*by, *where.referenced_base_fields}
    if "merchant" in by and columns <= _BY_MERCHANT and days[1] - days[0] > _FEW_DAYS:
        # Naming every merchant leads SQLite to their index, which holds all that the sum needs.
        entries = entries.filter(merchant__in=MerchantTotal.objects.values("merchant"))
    return row_sums(entries, by)


def _keyed(by: Columns, rows: Iterable[Any]) -> Iterator[Part]:
    return ((row[: len(by)], Total(from_column(row[-3]) or 0, row[-2], row[-1])) for row in rows)


def _joined(parts: Iterable[Part]) -> Totals:
    totals: Totals = defaultdict(Total)
    for key, total in parts:
        if totals.setdefault(key, total) is not total:
            totals[key].add(total)
    return totals


def _less(totals: Totals, parts: Iterable[Part]) -> Totals:
    for key, part in parts:
        totals[key].add(Total(-part.amount, -part.count, -part.unknown))
        if not totals[key].count:
            del totals[key]
    return totals
