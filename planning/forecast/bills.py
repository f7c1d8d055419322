"""What the cards say is coming. Working it out is most of a forecast's time, so it is kept until the next write."""

from collections.abc import Hashable
from datetime import date
from functools import lru_cache

from household.operations.callers import OPERATOR
from household.operations.models import Revision
from planning.cards.listing import CardQuery, get_cards
from planning.cards.outlook import CardOutlook, outlook
from planning.entries.filters import View
from planning.forecast.history import database_of


def card_outlooks(view: View, today: date) -> dict[str, CardOutlook]:
    return _outlooks(_state(view, today))


def available_limits(view: View, today: date) -> dict[str, int]:
    return _limits(_state(view, today))


def _state(view: View, today: date) -> Hashable:
    return database_of(view), Revision.objects.values_list("number", flat=True).get(), today


@lru_cache(maxsize=1)
def _outlooks(state: Hashable) -> dict[str, CardOutlook]:
    return {card.id: card for card in outlook()}


@lru_cache(maxsize=1)
def _limits(state: Hashable) -> dict[str, int]:
    return {card.id: card.limit.available_minor for card in get_cards(OPERATOR, CardQuery()).cards if card.limit}
