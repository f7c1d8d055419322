"""A purchase in instalments: the parts that were sent, those still to come, and whether it ended early."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import Literal, NamedTuple

from finance.days import add_months
from planning.cards.lines import Line
from planning.matching.installments import ROUNDING_MINOR
from planning.matching.words import one_within_other

Ending = Literal["paid_early", "refunded"]
# A person can also say that a plan goes on, where the rows suggest that it ended.
Word = Literal["paid_early", "refunded", "active"]

TYPED = "manual:"  # starts the id of a row that a person added
PAYING_EARLY = ("antecip", "adiant", "quitacao")  # how the words for it start

_SAME_BILL = timedelta(days=20)
_SETTLING = timedelta(days=5)
_LEAST_PERCENT = 70  # of what was left: paying early earns a discount


class Unsent(NamedTuple):
    """A part that has no row."""

    plan_id: str
    number: int
    day: date
    owed: int


class Settlement(NamedTuple):
    """A refund, or a charge worded as an early payment."""

    day: date
    owed: int
    words: frozenset[str]
    purchase_id: str


@dataclass
class Plan:
    id: str
    card_id: str
    count: int
    bought: date
    words: frozenset[str]  # that name the shop
    parts: list[Line]  # by number
    ending: Ending | None = None
    word: Word | None = None

    @property
    def last(self) -> Line:
        return self.parts[-1]

    @cached_property
    def typed(self) -> bool:
        return any(part.id.startswith(TYPED) for part in self.parts)

    @property
    def tolerance(self) -> int:
        return max(ROUNDING_MINOR, self.count)

    @cached_property
    def projected(self) -> list[Unsent]:
        """The parts after the last one sent."""
        if self.ending or self.typed:  # a person's plan has a row for each part that they did not delete
            return []
        return [self._unsent(number, self.last) for number in range(self.last.number + 1, self.count + 1)]

    @cached_property
    def skipped(self) -> list[Unsent]:
        """The parts before the last one sent that never came, such as those older than the card's history."""
        skipped, expected = [], 1
        for part in self.parts[:1] if self.typed else self.parts:
            skipped += [self._unsent(number, part) for number in range(expected, part.number)]
            expected = part.number + 1
        return skipped

    @property
    def every_part(self) -> list[Line | Unsent]:
        parts: list[Line | Unsent] = [*self.skipped, *self.parts, *self.projected]
        return sorted(parts, key=lambda part: part.number)

    @property
    def final(self) -> Line | Unsent:
        return self.projected[-1] if self.projected else self.last

    def coming(self, today: date) -> list[Line | Unsent]:
        """Its commitments."""
        parts: list[Line | Unsent] = [*self.parts, *self.projected]
        return [part for part in parts if part.day > today]

    @property
    def whole(self) -> int:
        return sum(part.owed for part in self.parts) + (self.count - len(self.parts)) * self.last.owed

    def _unsent(self, number: int, like: Line) -> Unsent:
        # A part of 28 February does not pull the later ones back from the 31st.
        keeps_its_day = add_months(self.bought, like.number - 1) == like.day
        day = add_months(self.bought, number - 1) if keeps_its_day else add_months(like.day, number - like.number)
        return Unsent(self.id, number, day, like.owed)


def joined(plans: Iterable[Plan], history_starts: date) -> list[Plan]:
    """One card's plans. Parts that were brought forward or put off look like plans with no beginning: they rejoin
    the plan that stops where they start."""
    kept: list[Plan] = []
    by_count: dict[int, list[Plan]] = defaultdict(list)
    for plan in sorted(plans, key=lambda plan: (plan.parts[0].number, plan.parts[0].day, plan.id)):
        first = plan.parts[0]
        headless = first.number > 1 and add_months(first.day, -1) >= history_starts
        if headless and (head := next((p for p in by_count[plan.count] if _continues(p, plan)), None)):
            head.parts += plan.parts
            head.word = head.word or plan.word
        else:
            kept.append(plan)
            by_count[plan.count].append(plan)
    return kept


def _continues(head: Plan, tail: Plan) -> bool:
    last, first = head.last, tail.parts[0]
    return (
        first.number == last.number + 1
        and last.day <= first.day <= add_months(last.day, 2)
        and first.currency == last.currency
        and abs(first.owed - last.owed) <= head.tolerance
        and one_within_other(head.words, tail.words)
    )


def find_endings(plans: Sequence[Plan], settlements: Iterable[Settlement]) -> None:
    """A settlement ends one plan at most, the oldest that it fits. A person's word outranks it."""
    spent = set()
    for plan, settlement in claims(plans, settlements):
        if not plan.ending and id(settlement) not in spent:
            plan.ending = "refunded" if settlement.owed < 0 else "paid_early"
            spent.add(id(settlement))
    for plan in plans:
        if plan.word:
            plan.ending = None if plan.word == "active" else plan.word
        elif not plan.ending and _brought_forward(plan):
            plan.ending = "paid_early"


def claims(plans: Iterable[Plan], settlements: Iterable[Settlement]) -> Iterator[tuple[Plan, Settlement]]:
    """Each settlement in turn, with the plans that it would end, from the oldest."""
    ordered = sorted(plans, key=lambda plan: (plan.bought, plan.id))
    by_part = {part.id: [plan] for plan in ordered for part in plan.parts}
    for settlement in sorted(settlements, key=lambda settlement: settlement.day):
        if settlement.purchase_id:
            named = by_part.get(settlement.purchase_id, [])
        elif settlement.words:
            named = [plan for plan in ordered if one_within_other(plan.words, settlement.words)]
        else:
            named = ordered if settlement.owed > 0 else []
        yield from ((plan, settlement) for plan in named if _ends(settlement, plan))


def _ends(settlement: Settlement, plan: Plan) -> bool:
    # Some banks credit the whole purchase and go on charging its parts.
    if settlement.day < plan.bought or plan.last.day > settlement.day + _SETTLING:
        return False
    left = (plan.count - plan.last.number) * plan.last.owed
    if settlement.owed > 0:
        fits = left * _LEAST_PERCENT <= settlement.owed * 100 <= (left + plan.tolerance) * 100
    else:
        fits = any(abs(settlement.owed + owed) <= plan.tolerance for owed in (plan.whole, plan.whole - left))
    return fits and settlement.day <= add_months(plan.last.day, 2)


def _brought_forward(plan: Plan) -> bool:
    if plan.last.number < plan.count or len(plan.parts) < 2:
        return False
    first = plan.parts[0]
    return plan.last.day + _SAME_BILL < add_months(first.day, plan.count - first.number) and plan.count > 2
