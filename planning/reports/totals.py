"""Sums of entries up to today: whole months from the rollup, and the odd days at either end from the entries."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from typing import Any

from django.db.models import Count, Min, Q, QuerySet

from finance.bulk import run, sql_of
from finance.days import today
from finance.minor_field import from_column
from finance.prepared import prepared
from finance.rollups import Stretches, Total, month_sums, row_sums
from planning.entries.filters import View
from planning.entries.models import Entry, MonthlyTotal

Totals = dict[tuple[Any, ...], Total]

_LONG = timedelta(days=100)
_SAMPLE = 200


def summed(view: View, by: Sequence[str], where: Q | None = None) -> Totals:
    """By those columns of an entry. `where` adds conditions on the rollup's dimensions."""
    where, by, details = view.on_dimensions & (where or Q()), tuple(by), view.on_details
    others = tuple(column for column in by if column != "tags")
    if view.is_redated or not set(others) <= set(MonthlyTotal.DIMENSIONS) or (details and others != by):
        return _of_entries(view, by, where & details)
    if others != by:  # few entries have tags, and the rollup knows the rest
        tagged, place = _of_entries(view, by, where & Q(tags__gt="")), by.index("tags")
        less = ((key[:place] + key[place + 1 :], total) for key, total in tagged.items())
        untagged = _less(_of_months(view, others, where), less)
        return tagged | {(*key[:place], "", *key[place:]): total for key, total in untagged.items()}
    if not details:
        return _of_months(view, by, where)
    if _is_long(view) and _matches_most(details):
        return _less(_of_months(view, by, where), _of_entries(view, by, where & ~details).items())
    return _of_entries(view, by, where & details)


def _period(view: View) -> tuple[date | None, date]:
    return view.days[0], min(view.days[1] or date.max, today())


def _is_long(view: View) -> bool:
    first, last = _period(view)
    return last - (first or date.min) > _LONG


def _matches_most(details: Q) -> bool:
    """Going by a sample, as ids are random. A wrong guess costs time, and changes no result."""
    sample = Entry.objects.order_by("id").values("id")[:_SAMPLE]
    counts = Entry.objects.filter(id__in=sample).aggregate(matching=Count("id", filter=details), all=Count("*"))
    return bool(2 * counts["matching"] > counts["all"])


def _of_months(view: View, by: tuple[str, ...], where: Q) -> Totals:
    months, days = Stretches.of(*_period(view))
    found = _monthly_sums(by, where, months) if months else []
    return _totals(len(by), found + [row for stretch in days for row in _daily_sums(by, where, stretch)])


def _of_entries(view: View, by: tuple[str, ...], where: Q) -> Totals:
    first, last = _period(view)
    if "merchant" in by and not (view.on_details or view.is_redated) and _is_long(view):
        # Naming every merchant leads SQLite to their index, which holds all that the sum needs.
        where &= Q(merchant__in=Entry.objects.values("merchant").distinct())
    # Negated, the day leads SQLite to no index: all history is read faster straight from the table.
    is_whole = first is None and view.on_details and not (getattr(view.query, "text", None) or view.is_redated)
    period = ~Q(day__gt=last) if is_whole else Q(day__range=(first or date.min, last))
    sums = row_sums(view.table.filter(where, period), by)
    return _totals(len(by), run(sql_of(sums.annotate(name=Min("merchant_name")) if "merchant" in by else sums)))


@prepared
def _monthly_sums(by: tuple[str, ...], where: Q, months: tuple[int, int]) -> QuerySet[Any, Any]:
    return month_sums(MonthlyTotal.objects.filter(where, calendar_month__range=months), by)


@prepared
def _daily_sums(by: tuple[str, ...], where: Q, days: tuple[date, date]) -> QuerySet[Any, Any]:
    return row_sums(Entry.objects.filter(where, day__range=days), by)


def _totals(width: int, rows: Iterable[Any]) -> Totals:
    totals: Totals = defaultdict(Total)
    for row in rows:
        key, total = row[:width], Total(from_column(row[width]) or 0, *row[width + 1 :])
        if totals.setdefault(key, total) is not total:
            totals[key].add(total)
    return totals


def _less(totals: Totals, parts: Iterable[tuple[tuple[Any, ...], Total]]) -> Totals:
    for key, part in parts:
        totals[key].add(Total(-part.amount, -part.count, -part.unknown))
    return defaultdict(Total, {key: total for key, total in totals.items() if total.count})
