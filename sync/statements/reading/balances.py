"""Checks a statement's rows against the balances that it states."""

from collections import Counter, defaultdict
from datetime import date
from typing import NamedTuple

from sync.statements.reading.statement import Line, Statement


class Gap(NamedTuple):
    """The rows up to this day do not lead to its balance."""

    line: int
    day: date
    stated: int
    expected: int


class Check(NamedTuple):
    compared: int  # how many balances followed from an earlier one, or failed to
    gaps: list[Gap]
    final: tuple[date, int] | None


def check_balances(statement: Statement) -> Check:
    """Day by day, since banks list a day's rows in any order and some repeat its closing balance on each."""
    if statement.is_card or not (statement.checkpoints or any(line.balance is not None for line in statement.lines)):
        return Check(0, [], statement.balance)
    by_day: dict[date, list[Line]] = defaultdict(list)
    for line in statement.lines:
        by_day[line.day].append(line)
    stated: dict[tuple[date, bool], list[tuple[int, int]]] = defaultdict(list)
    for point in statement.checkpoints:
        stated[point.day, point.opening].append((point.balance, point.line))
    running: int | None = None
    compared, gaps, final = 0, [], None
    for day in sorted({*by_day, *(day for day, _ in stated)}):
        lines = by_day[day]
        steps = ((0, stated[day, True]), (sum(line.amount for line in lines), stated[day, False] or _closings(lines)))
        for moved, balances in steps:
            if running is not None:
                running += moved
                compared += bool(balances)
            if balances and all(balance != running for balance, _ in balances):
                if running is not None:
                    gaps.append(Gap(balances[-1][1], day, balances[-1][0], running))
                running = balances[-1][0]
        final = None if running is None else (day, running)
    return Check(compared, gaps, statement.balance or final)


def _closings(lines: list[Line]) -> list[tuple[int, int]]:
    """Of a day's running balances, those from which no other row of it starts."""
    known = [(line.balance, line) for line in lines if line.balance is not None]
    left = Counter(balance for balance, _ in known) - Counter(balance - line.amount for balance, line in known)
    return [(balance, line.number) for balance, line in known if balance in left or not left]
