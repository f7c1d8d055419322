"""Sums of entries up to today: whole months from the rollup, and the odd days at either end from the entries."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from django.db.models import Count, Min, Q, Sum

from finance.bulk import fetch
from finance.days import day_in_month, month_number, today
from finance.minor_field import MinorSum, from_column
from planning.entries.filters import View
from planning.entries.models import Entry, MonthlyTotal
from planning.entries.store import DIMENSIONS

_DAY, _LONG = timedelta(days=1), timedelta(days=100)


@dataclass(slots=True)
class Total:
    amount: int = 0  # signed from the holder's side
    count: int = 0
    unknown: int = 0  # of those counted, how many have no known amount
    merchant_name: str = ""  # when summed by merchant

    def add(self, other: "Total") -> None:
        if other.merchant_name:
            self.merchant_name = min(self.merchant_name or other.merchant_name, other.merchant_name)
        self.amount += other.amount
        self.count += other.count
        self.unknown += other.unknown


def summed(view: View, by: Sequence[str], where: Q | None = None) -> dict[tuple[Any, ...], Total]:
    """By those columns of an entry. `where` adds conditions on the rollup's dimensions."""
    where = view.on_dimensions & (where or Q())
    others = [column for column in by if column != "tags"]
    if "tags" not in by or not _rolled_up(view, others):
        return _summed(view, by, where)
    # Few entries have tags, and the rollup knows the rest.
    totals, place = _summed(view, by, where & Q(tags__gt="")), by.index("tags")
    untagged = _summed(view, others, where)
    for key, total in totals.items():
        untagged[key[:place] + key[place + 1 :]].add(Total(-total.amount, -total.count, -total.unknown))
    totals.update({(*key[:place], "", *key[place:]): total for key, total in untagged.items() if total.count})
    return totals


def _summed(view: View, by: Sequence[str], where: Q) -> dict[tuple[Any, ...], Total]:
    totals: dict[tuple[Any, ...], Total] = defaultdict(Total)
    width = len(by)
    for row in _parts(view, by, where):
        totals[row[:width]].add(Total(from_column(row[width]) or 0, *row[width + 1 :]))
    return totals


def _rolled_up(view: View, by: Sequence[str]) -> bool:
    return not (view.on_details or view.is_redated) and set(by) <= set(DIMENSIONS)


def _parts(view: View, by: Sequence[str], where: Q) -> Iterator[Any]:
    first, last = view.days[0], min(view.days[1] or date.max, today())
    spans = [(first, last)]
    if _rolled_up(view, by):
        first_month, last_month = month_number(first - _DAY) + 1 if first else 0, month_number(last + _DAY) - 1
        if first_month <= last_month:
            months = MonthlyTotal.objects.filter(where, calendar_month__range=(first_month, last_month)).values(*by)
            figures = months.annotate(total=MinorSum("amount_minor"), rows=Sum("count"), unknowns=Sum("unknown"))
            yield from fetch(figures, *by, "total", "rows", "unknowns")
            spans = [(day_in_month(last_month + 1, 1), last)]
            spans += [(first, day_in_month(first_month, 1) - _DAY)] if first else []
    elif "merchant" in by and not (view.on_details or view.is_redated) and last - (first or date.min) > _LONG:
        # Naming every merchant leads SQLite to their index, which holds all that the sum needs.
        where &= Q(merchant__in=Entry.objects.values("merchant").distinct())
    for start, end in spans:
        if start is None or start <= end:
            entries = view.table.filter(where, view.on_details, day__range=(start or date.min, end)).values(*by)
            unknowns = Count("*") - Count("amount_minor")
            figures = entries.annotate(total=MinorSum("amount_minor"), rows=Count("*"), unknowns=unknowns)
            named = {"name": Min("merchant_name")} if "merchant" in by else {}
            yield from fetch(figures.annotate(**named), *by, "total", "rows", "unknowns", *named)
