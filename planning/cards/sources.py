"""Loads cards' plans.

A plan is *whole* when the bank sent every part, they are filed alike and nobody edited one. Its parts then say all
there is to say, so SQL can add them up, and it is loaded only to be shown.
"""

from collections import defaultdict
from collections.abc import Collection
from datetime import date
from functools import cached_property
from typing import Any

from django.db.models import F, QuerySet

from finance.bulk import fetch
from finance.days import add_months, month_number
from finance.models import Transaction
from finance.prepared import fetch_by, prepared
from planning.cards.card_entries import LINE_COLUMNS, billed_entries, line_from, notable_ids
from planning.cards.edited import Edited, edited_on
from planning.cards.models import PurchaseTotal
from planning.cards.plans import PAYING_EARLY, Plan, Settlement, claims, find_endings, joined
from planning.entries.kinds import Kind
from planning.entries.models import Entry
from planning.entries.store import entries_with
from planning.matching.bills import CHARGE_MARK
from planning.matching.rows import read_text

_SETTLEMENT_WORDS = (*PAYING_EARLY, "parcela", "estorno", "credito", "cancelamento", "reembolso", "devolucao")


class CardRows:
    """The rows of those cards."""

    def __init__(self, card_ids: Collection[str]) -> None:
        self.card_ids = tuple(sorted(card_ids))

    @cached_property
    def edited(self) -> dict[str, Edited]:
        return edited_on(self.card_ids)

    def plans(self, since: date | None, until: date | None = None, also: Collection[str] = ()) -> list[Plan]:
        """Of the plans that are not whole, at least those that ran between those days; and those with these ids."""
        ids = {key for (key,) in _irregular(self.card_ids, month_number(since or date.min), until or date.max)}
        ids.update(also, (edited.entry.plan_id for edited in self.edited.values()))
        return self.with_ids(ids - {""})

    def with_ids(self, ids: Collection[str]) -> list[Plan]:
        by_card = defaultdict(list)
        for plan in self._load(ids):
            by_card[plan.card_id].append(plan)
        return [plan for card_id, found in by_card.items() for plan in self._completed(card_id, found)]

    def _load(self, ids: Collection[str]) -> list[Plan]:
        plans: dict[str, Plan] = {}
        columns = ("account_id", "installments", "purchase_day", "merchant", *LINE_COLUMNS)
        for card_id, count, day, merchant, *row in (
            fetch(billed_entries().filter(plan_id__gt="", plan_id__in=ids), *columns) if ids else ()
        ):
            edited = self.edited.get(row[0])
            if line := edited.line if edited else line_from(*row):
                if not (plan := plans.get(line.plan_id)):
                    plan = plans[line.plan_id] = Plan(line.plan_id, card_id, count, day, _naming(merchant), [])
                plan.parts.append(line)
                plan.word = (edited and edited.word) or plan.word
        for plan in plans.values():
            plan.parts.sort(key=lambda part: part.number)
        return list(plans.values())

    def _completed(self, card_id: str, plans: list[Plan]) -> list[Plan]:
        if any(plan.parts[0].number > 1 for plan in plans):
            first_day = (
                Transaction.objects.filter(account=card_id).order_by("date").values_list("date", flat=True).first()
            )
            plans = joined(plans, first_day or date.max)
        settlements = _settlements(card_id, add_months(min(plan.last.day for plan in plans), -1))
        find_endings(plans + self._rivals(card_id, plans, settlements), settlements)
        return plans

    def _rivals(self, card_id: str, plans: list[Plan], settlements: list[Settlement]) -> list[Plan]:
        """Other plans that a refund of one of those could as well be of."""
        claimed = [plan for plan, settlement in claims(plans, settlements) if not settlement.purchase_id]
        if not claimed:
            return []
        merchants = [merchant for (merchant,) in fetch_by(Entry, ["merchant"], id=[plan.last.id for plan in claimed])]
        since = add_months(min(plan.last.day for plan in claimed), -2)
        parts = fetch(Entry.objects.filter(merchant__in=merchants, day__gte=since), "account_id", "plan_id")
        return self._load({key for account_id, key in parts if key and account_id == card_id} - plan_ids(plans))


def plan_ids(plans: Collection[Plan]) -> set[str]:
    """As their entries name them: a plan that was joined has several."""
    return {part.plan_id for plan in plans for part in plan.parts}


@prepared
def _irregular(card_ids: tuple[str, ...], month: int, until: date) -> QuerySet[Any, Any]:
    # Parts that were brought forward seem bought up to a plan's length earlier, and must come with their plan.
    running = PurchaseTotal.objects.filter(
        calendar_month__gte=month - 2 - 2 * F("installments"), purchase_day__lte=until
    )
    return running.filter(account_id__in=card_ids).exclude(count=F("installments")).values_list("plan_id")


def _naming(words: str) -> frozenset[str]:
    return frozenset(word for word in words.split() if not word.startswith(_SETTLEMENT_WORDS))


def _settlements(card_id: str, since: date) -> list[Settlement]:
    settlements = []
    for entry in entries_with(id=notable_ids([card_id], (Kind.REFUND, Kind.SPENDING), since)):
        if not entry.plan_id and CHARGE_MARK not in entry.id:
            is_refund, words = entry.source_kind == Kind.REFUND, _naming(read_text(entry.description).key)
            owed, purchase_id = (-entry.magnitude, entry.other_id) if is_refund else (entry.magnitude, "")
            settlements.append(Settlement(entry.source_day, owed, words, purchase_id))
    return settlements
