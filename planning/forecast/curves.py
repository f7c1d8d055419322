"""Balances day by day, and the everyday spending that no schedule foresees."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import accumulate
from statistics import median_low
from typing import NamedTuple

from planning.forecast.plans import Seen

MONTH_DAYS, MONTHS_OBSERVED = 30, 3


class Point(NamedTuple):
    day: date
    balance: int


@dataclass(frozen=True, slots=True)
class Curve:
    first: date
    balances: list[int]  # at the end of each day

    @classmethod
    def of(cls, opening: int, movements: Iterable[tuple[date, int]], first: date, last: date) -> "Curve":
        steps = [opening] + [0] * (last - first).days
        for day, amount in movements:
            if day <= last:
                steps[(day - first).days] += amount
        return cls(first, list(accumulate(steps)))

    def points(self) -> list[Point]:
        return [Point(self.first + timedelta(index), balance) for index, balance in enumerate(self.balances)]

    @property
    def lowest(self) -> Point:
        balance = min(self.balances)
        return Point(self.first + timedelta(self.balances.index(balance)), balance)

    @property
    def first_negative(self) -> date | None:
        return next((self.first + timedelta(i) for i, balance in enumerate(self.balances) if balance < 0), None)


def typical_month(rows: Iterable[Seen], first_days: Mapping[str, date], until: Mapping[str, date]) -> dict[str, int]:
    """Each account's sum in the middle one of its last three stretches of 30 days, since one big purchase is no habit.

    A stretch that starts well before the account's history does is left out.
    """
    sums: dict[str, list[int]] = defaultdict(lambda: [0] * MONTHS_OBSERVED)
    for row in rows:
        if 0 <= (stretch := (until[row.account_id] - row.day).days // MONTH_DAYS) < MONTHS_OBSERVED:
            sums[row.account_id][stretch] += row.amount
    observed = {key: ((until[key] - first_days[key]).days + 10) // MONTH_DAYS for key in sums}
    return {key: median_low(totals[: observed[key]]) for key, totals in sums.items() if observed[key] > 0}


def day_by_day(monthly: int, today: date, last: date) -> Iterator[tuple[date, int]]:
    """From tomorrow on, in parts that make up that amount every 30 days."""
    for index in range(1, (last - today).days + 1):
        yield today + timedelta(index), monthly * index // MONTH_DAYS - monthly * (index - 1) // MONTH_DAYS
