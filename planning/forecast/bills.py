"""What the cards say is coming. Working it out is most of a forecast's time, so it is kept until the next write."""

from collections.abc import Callable, Hashable
from datetime import date
from functools import partial
from typing import TypeVar, cast

from django.db import transaction

from finance.prepared import fetch_by
from household.operations.callers import OPERATOR
from household.operations.models import Revision
from planning.cards.listing import CardQuery, get_cards
from planning.cards.outlook import CardOutlook, outlook
from planning.entries.filters import View
from planning.forecast.history import database_of

Answer = TypeVar("Answer")

_kept: dict[Callable[[], object], tuple[Hashable, object]] = {}


def card_outlooks(view: View, today: date) -> dict[str, CardOutlook]:
    return {card.id: card for card in _until_the_next_write(outlook, view, today)}


def available_limits(view: View, today: date) -> dict[str, int]:
    return _until_the_next_write(_limits, view, today)


def _limits() -> dict[str, int]:
    return {card.id: card.limit.available_minor for card in get_cards(OPERATOR, CardQuery()).cards if card.limit}


def _until_the_next_write(work_out: Callable[[], Answer], view: View, today: date) -> Answer:
    """For reads: all that one write changes has one revision."""
    state = database_of(view), *fetch_by(Revision, ["number"]), today
    if (kept := _kept.get(work_out)) and kept[0] == state:
        return cast(Answer, kept[1])
    answer = work_out()
    # A write that rolls back leaves its revision to the next one, so what it saw must not be kept.
    transaction.on_commit(partial(_kept.update, {work_out: (state, answer)}))
    return answer
