"""Finds what repeats in the history: subscriptions, fixed bills, salary and regular transfers."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass, replace
from datetime import date, timedelta
from hashlib import blake2s
from itertools import pairwise
from operator import attrgetter
from statistics import median_low
from typing import Literal, NamedTuple

from finance.days import day_in_month, month_number
from planning.categories import standard
from planning.entries.kinds import Kind, Reason
from planning.forecast.plans import Plan, Seen, Terms, within
from planning.forecast.schedules import CADENCES, MOST_BUSINESS_DAYS, Frequency, Schedule, Timing, day_by

Nature = Literal["subscription", "bill", "income", "transfer"]
Rows = Sequence[Seen]

MOVES = (Kind.TRANSFER, Kind.WITHDRAWAL, Kind.ONE_LEG, Kind.INVESTMENT)
KINDS = frozenset({Kind.SPENDING, Kind.INCOME, *MOVES})
_YIELD = Reason.YIELD
# Only the latest rows decide: a bill that was erratic years ago may be regular now.
_RECENT = 13
_IN_ORDER = attrgetter("day", "id")
# Visiting these at regular intervals, for a different amount each time, is a habit and not a bill.
_EVERYDAY = frozenset(
    """mercado restaurantes lanches combustivel corridas compras farmacia petshop lazer viagens cuidados-pessoais
    saques""".split()  # noqa: SIM905
)
_UTILITIES = frozenset({"aluguel", "energia", "gas", "internet", "condominio", standard.LOANS, standard.SALARY})


class _Rhythm(NamedTuple):
    slack: int  # days by which a gap may miss the period
    least: int  # rows needed to suggest it
    sure: int  # and to count it in the forecast unasked


_RHYTHMS: dict[Frequency, _Rhythm] = {
    "weekly": _Rhythm(2, 4, 6),
    "fortnightly": _Rhythm(2, 4, 5),
    "monthly": _Rhythm(6, 3, 3),
    "bimonthly": _Rhythm(7, 3, 4),
    "quarterly": _Rhythm(8, 3, 4),
    "half_yearly": _Rhythm(10, 3, 3),
    "yearly": _Rhythm(12, 2, 3),
}
_FREQUENCY_OF_GAP = {
    CADENCES[frequency].days + miss: frequency
    for frequency, rhythm in _RHYTHMS.items()
    for miss in range(-rhythm.slack, rhythm.slack + 1)
}


class PriceChange(NamedTuple):
    since: date
    before: int
    after: int


@dataclass(frozen=True, slots=True)
class Series:
    origin: str  # the same for every series of one account, counterparty and direction
    plan: Plan  # starts at the latest row
    rows: Rows
    confident: bool
    price_change: PriceChange | None

    def has_ended(self, known_until: date) -> bool:
        cadence = self.plan.schedule.cadence
        return (known_until - self.rows[-1].day).days > cadence.days + max(cadence.late, 14)


class _Run(NamedTuple):
    rows: Rows
    frequency: Frequency
    fixed: bool


def nature_of(terms: Terms, on_card: bool) -> Nature:
    if terms.to_account_id or terms.category in (standard.TRANSFERS, standard.INVESTMENTS):
        return "transfer"
    if terms.amount > 0:
        return "income"
    return "subscription" if on_card or terms.category == "assinaturas" else "bill"


def detect(history: Iterable[Seen], cards: Set[str]) -> list[Series]:
    groups: dict[tuple[str, str, bool, str], list[Seen]] = defaultdict(list)
    for row in history:
        arrives = row.other_account_id and row.amount > 0  # the debit speaks for both legs
        if row.kind in KINDS and not row.is_installment and not arrives and row.reason != _YIELD:
            groups[row.account_id, party_of(row), row.amount < 0, row.currency].append(row)
    found = []
    for key, rows in groups.items():
        rows.sort(key=_IN_ORDER)
        if not (runs := len(rows) > 1 and _runs(rows, _WAYS_TO_PART)):
            continue
        origin, names = blake2s(repr(key).encode(), digest_size=5).hexdigest(), Counter[str]()
        for run in runs:
            amount = _next_amount(run)
            names[name := f"{origin}-{abs(amount)}"] += 1
            name += f"-{names[name]}" if names[name] > 1 else ""
            found.append(_series(run, origin, name, amount, key[0] in cards))
    return found


def party_of(row: Seen) -> str:
    return row.other_account_id or row.merchant or "".join(filter(str.isalpha, row.description.casefold()))


def _runs(rows: Rows, ways: Sequence[Callable[[Rows], list[Rows]]], parted: bool = False) -> list[_Run]:
    """The rows as one run; or else, for one counterparty with several, as the first way of parting them finds."""
    if run := _run(rows):
        run = _without_extras(run)
        # Among many rows, a few fall at regular intervals by chance.
        return [run] if not parted or run.frequency == "monthly" or len(rows) >= 6 else []
    for index, part in enumerate(ways if len(rows) > 3 else ()):
        if len(parts := part(rows)) > 1:
            least = 3 if len(rows) < 30 else 4
            runs = [run for some in parts if len(some) >= least for run in _runs(some, ways[index + 1 :], True)]
            if runs:
                return _across_prices(runs, rows) if part is _by_amount else runs
    return []


def _run(rows: Rows) -> _Run | None:
    recent = rows[-_RECENT:]
    gaps = [(later.day - earlier.day).days for earlier, later in pairwise(recent)]
    frequency = _FREQUENCY_OF_GAP.get(median_low(gaps))
    if frequency is None or len(rows) < _RHYTHMS[frequency].least:
        return None
    regular = [gap for gap in gaps if _FREQUENCY_OF_GAP.get(gap) == frequency]
    twice_a_month = frequency == "fortnightly" and 2 * sum(regular) > 29 * len(regular)
    if 4 * len(regular) < 3 * len(gaps) or twice_a_month:
        return None
    repeats = sum(earlier.amount == later.amount for earlier, later in pairwise(recent))
    fixed = 2 * repeats >= len(gaps)
    return _Run(rows, frequency, fixed) if fixed or _is_varying_bill(recent, frequency) else None


def _without_extras(run: _Run) -> _Run:
    """The thirteenth salary comes from the same employer, on another day."""
    rows, half = run.rows, CADENCES[run.frequency].days // 2
    if run.frequency != "monthly" or all((b.day - a.day).days > half for a, b in pairwise(rows[-_RECENT:])):
        return run
    usual = max(_by_day_of_month(rows[-2 * _RECENT :]), key=len)
    return (len(usual) > 1 and _run(usual)) or run


def _is_varying_bill(rows: Rows, frequency: Frequency) -> bool:
    last = rows[-1]
    if last.category in _EVERYDAY or last.kind == Kind.INVESTMENT:
        return False
    if not CADENCES[frequency].months:
        return last.category == standard.SALARY
    typical = median_low(row.amount for row in rows)
    percent = 100 if last.category in _UTILITIES else 50 if len(rows) > 3 else 15
    return 4 * sum(within(row.amount, typical, percent) for row in rows) >= 3 * len(rows)


def _by_day_of_month(rows: Rows) -> list[Rows]:
    """An advance on the 20th and the salary on the 5th."""
    days = sorted({row.day.day for row in rows})
    cluster = {days[0]: 0}
    for earlier, later in pairwise(days):
        cluster[later] = cluster[earlier] + (later - earlier > 4)
    around_the_turn = cluster[days[-1]] if days[0] + 30 - days[-1] <= 4 else 0
    if cluster[days[-1]] == 0 or around_the_turn == 1:
        return [rows]
    return _parted(rows, [cluster[row.day.day] or around_the_turn for row in rows])


def _by_amount(rows: Rows) -> list[Rows]:
    """A subscription among purchases at the same shop."""
    amounts = [row.amount for row in rows]
    return _parted(rows, amounts) if len(set(amounts)) < len(rows) else [rows]


def _by_turn(rows: Rows) -> list[Rows]:
    """Two children's school fees, paid on the same day."""
    if 2 * len(rows) < 3 * len({row.day for row in rows}):
        return [rows]
    turns, turn_of = Counter[date](), {}
    for row in sorted(rows, key=attrgetter("amount")):
        turn_of[row.id] = turns[row.day]
        turns[row.day] += 1
    return _parted(rows, (turn_of[row.id] for row in rows))


_WAYS_TO_PART = (_by_day_of_month, _by_turn, _by_amount)


def _parted(rows: Rows, keys: Iterable[int]) -> list[Rows]:
    parts = defaultdict(list)
    for key, row in zip(keys, rows, strict=True):
        parts[key].append(row)
    return list(parts.values())


def _across_prices(runs: list[_Run], rows: Rows) -> list[_Run]:
    """Carries each run of one price on through the rows that follow it at another."""
    taken: set[str] = set()
    carried = []
    for run in sorted(runs, key=lambda run: run.rows[0].day):
        if run.rows[-1].id in taken:
            continue
        chain = list(run.rows)
        others = {row.id for other in runs if other.rows[0].day <= chain[-1].day for row in other.rows} | taken
        while following := _following(chain[-1], run.frequency, (row for row in rows if row.id not in others)):
            chain.append(following)
        taken.update(row.id for row in chain)
        # A shop's other purchases may happen to follow a cancelled subscription; a new price repeats.
        added = chain[len(run.rows) :]
        repriced = len(added) < 2 or 2 * len({row.amount for row in added}) <= len(added)
        carried.append(run._replace(rows=chain) if repriced else run)
    return carried


def _following(last: Seen, frequency: Frequency, rows: Iterable[Seen]) -> Seen | None:
    expected = last.day + timedelta(CADENCES[frequency].days)
    near = (row for row in rows if abs((row.day - expected).days) <= 2 and within(row.amount, last.amount, 50))
    return min(near, key=lambda row: abs(row.amount - last.amount), default=None)


def _next_amount(run: _Run) -> int:
    """A new price holds at once. More income, or a very different amount, has to repeat first."""
    last, before = run.rows[-1].amount, run.rows[-2].amount
    if len(run.rows) < 3 or (run.fixed and last < 0 and within(last, before, 60)):
        return last
    return median_low(row.amount for row in run.rows[-3:])


def _series(run: _Run, origin: str, name: str, amount: int, on_card: bool) -> Series:
    last = run.rows[-1]
    terms = Terms(
        id=name,
        source="detected",
        name=_name(last),
        amount=amount,
        currency=last.currency,
        account_id=last.account_id,
        to_account_id=last.other_account_id,
        variable=not run.fixed,
        category=last.category,
        merchant=last.merchant,
        document=last.document,
    )
    change = None
    if run.fixed and amount == last.amount:
        changes = (PriceChange(b.day, a.amount, b.amount) for a, b in pairwise(run.rows) if a.amount != b.amount)
        change = max(changes, default=None)
        # Back at the usual price after one odd charge, such as one with a late fee.
        if change and any(row.amount == amount for row in run.rows if row.day < change.since):
            change = None
    # What is moved to another account, if it varies, follows what was left over and cannot be counted on.
    confident = len(run.rows) >= _RHYTHMS[run.frequency].sure and (run.fixed or last.kind not in MOVES)
    return Series(origin, Plan(terms, _schedule(run, on_card)), run.rows, confident, change)


def _name(row: Seen) -> str:
    """The other side of an own transfer is the person themselves, which tells them nothing."""
    if row.other_account_id or row.kind == Kind.ONE_LEG:
        return "Transferência própria"
    return (row.name or row.description or "Sem descrição")[:120]


def _schedule(run: _Run, on_card: bool) -> Schedule:
    """The rule that would have missed the latest rows by the fewest days."""
    days = [row.day for row in run.rows[-8:]]
    if not CADENCES[run.frequency].months:
        usual = Counter(day.weekday() for day in reversed(days)).most_common(1)[0][0]
        return Schedule(run.frequency, days[-1] + timedelta((usual - days[-1].weekday() + 3) % 7 - 3))
    numbers = [number for number, _ in Counter(day.day for day in reversed(days)).most_common()]
    numbers += [31] if max(numbers) >= 28 else []
    timings: list[Timing] = ["exact"] if on_card else ["next", "previous", "exact"]
    rules = [(timing, number) for number in numbers for timing in timings]
    if not on_card and run.rows[-1].amount > 0:
        rules += [("business_day", number) for number in (1, 2, 3, 4, 5, MOST_BUSINESS_DAYS)] + [("labor_day", 5)]

    def nearest(rule: tuple[Timing, int], day: date) -> tuple[int, int]:
        month = month_number(day)
        months = (month, month + 1 if day.day > 15 else month - 1)
        return min((abs((day_by(rule[0], month, rule[1]) - day).days), month) for month in months)

    timing, number = rule = min(rules, key=lambda rule: sum(nearest(rule, day)[0] for day in days))
    schedule = Schedule(run.frequency, day_in_month(nearest(rule, days[-1])[1], number), timing=timing)
    return schedule if timing in timings and schedule.start.day == number else replace(schedule, day=number)
