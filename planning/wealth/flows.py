"""How much moved through each account between two days, mostly from the monthly rollup."""

from collections import Counter, defaultdict
from collections.abc import Collection
from datetime import date, timedelta
from functools import cached_property, reduce
from operator import or_

from django.db.models import Q

from finance.bulk import fetch
from finance.days import day_in_month, month_number
from finance.minor_field import MinorSum, from_column
from planning.entries.kinds import UNLISTED_KINDS, Kind
from planning.entries.models import Entry, MonthlyTotal
from planning.wealth.positions import SWEEP_WORDS

Key = tuple[str, str]  # an account, as entries name it, and a currency

_HAPPENED = ~Q(kind__in=UNLISTED_KINDS)


class Flows:
    def __init__(self, since: date, sweeping: Collection[str]) -> None:
        """The balances of `sweeping` accounts include what they invest automatically, so those moves change nothing."""
        self._since, self._sweeping = since, sweeping
        self._rests: dict[date, dict[Key, int]] = {}

    def first_month(self, key: Key) -> int | None:
        return min(self._months[key], default=None)

    def until(self, key: Key, day: date) -> int:
        month = month_number(day)
        whole_months = sum(total for number, total in self._months[key].items() if number <= month)
        return whole_months - self._rest_of_month(day).get(key, 0)

    def between(self, key: Key, after: date, until: date) -> int:
        swept = sum(minor for day, minor in self._sweeps[key] if after < day <= until)
        return self.until(key, until) - self.until(key, after) - swept

    @cached_property
    def _months(self) -> dict[Key, Counter[int]]:
        by = ("account_id", "currency", "calendar_month")
        totals = MonthlyTotal.objects.filter(_HAPPENED).values(*by).annotate(total=MinorSum("amount_minor"))
        months: dict[Key, Counter[int]] = defaultdict(Counter)
        for account_id, currency, month, total in fetch(totals, *by, "total"):
            months[account_id, currency][month] = from_column(total) or 0
        return months

    @cached_property
    def _sweeps(self) -> dict[Key, list[tuple[date, int]]]:
        worded = reduce(or_, (Q(search__contains=words) for words in SWEEP_WORDS))
        moves = Entry.objects.filter(worded, day__gt=self._since, kind=Kind.INVESTMENT, account_id__in=self._sweeping)
        found = defaultdict(list)
        for account_id, currency, day, minor in fetch(moves, "account_id", "currency", "day", "amount_minor"):
            found[account_id, currency].append((day, from_column(minor) or 0))
        return found

    def _rest_of_month(self, day: date) -> dict[Key, int]:
        if day not in self._rests:
            days = day + timedelta(1), day_in_month(month_number(day), 31)
            entries = Entry.objects.filter(_HAPPENED, day__range=days).values("account_id", "currency")
            totals = entries.annotate(total=MinorSum("amount_minor"))
            rows = fetch(totals, "account_id", "currency", "total") if days[0] <= days[1] else []
            self._rests[day] = {(account_id, currency): from_column(total) or 0 for account_id, currency, total in rows}
        return self._rests[day]
