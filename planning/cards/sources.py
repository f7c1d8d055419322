"""Loads cards' rows as lines, and their plans."""

from collections import defaultdict
from collections.abc import Collection
from datetime import date
from functools import cached_property
from itertools import pairwise
from typing import Any

from django.db.models import Q, QuerySet
from pydantic_core import from_json

from finance.bulk import fetch
from finance.days import add_months
from finance.minor_field import from_column
from finance.models import Origin, Transaction
from finance.source_rows import DEBIT
from planning.cards.lines import Line
from planning.cards.models import BILL_EDIT, PLAN_EDIT
from planning.cards.plans import TYPED, Plan, Settlement, find_endings, joined
from planning.entries.decisions import Edit
from planning.entries.ids import entries_named
from planning.entries.kinds import Kind
from planning.entries.models import Entry
from planning.entries.rows import EntryRow, Part
from planning.entries.sources import load_links
from planning.matching.links import Topic
from planning.matching.rows import MOST_INSTALLMENTS, read_text

_NEVER_BILLED = (Kind.DUPLICATE, Kind.CANCELLED)
_COLUMNS = (
    "id", "day", "magnitude", "debit", "currency", "source_kind", "pending", "bill_id", "card_number",
    "plan_id", "installment",
)  # fmt: skip
_EDITS = ("amount_minor", "date", "deleted", "split", BILL_EDIT, PLAN_EDIT)
_PLAN_LENGTHS = (0, 3, 6, 10, 12, 24, MOST_INSTALLMENTS)
_PAYING_EARLY = ("antecip", "adiant", "quitacao")
_SETTLEMENT_WORDS = (*_PAYING_EARLY, "parcela", "estorno", "credito", "cancelamento", "reembolso", "devolucao")


def billed_entries() -> QuerySet[Entry]:
    """One entry for each event that can be on a bill."""
    leading = Entry.objects.filter(part__gte=Part.WHOLE, part__in=Part.LEADING)  # the first opens `entry_by_bill`
    return leading.exclude(source_kind__in=_NEVER_BILLED)


class CardRows:
    """The rows of those cards. Entries show people's edits, so the few that were edited are read from their source."""

    def __init__(self, card_ids: Collection[str]) -> None:
        self.card_ids = card_ids

    @cached_property
    def _edited(self) -> dict[str, tuple[EntryRow, dict[str, Any]]]:
        found = Edit.objects.filter(
            Q(field__in=_EDITS) | Q(field="kind", row_id__startswith=TYPED), part=Part.WHOLE
        ).order_by("revision")
        edits = fetch(found, "row_id", "field", "value")
        entries = entries_named({row_id for row_id, _, _ in edits}) if edits else {}
        edited: dict[str, tuple[EntryRow, dict[str, Any]]] = {}
        for row_id, field, value in edits:
            entry = entries.get(row_id)
            if entry and entry.account_id in self.card_ids and entry.source_kind not in _NEVER_BILLED:
                edited.setdefault(entry.id, (entry, {}))[1][field] = from_json(value)
        return edited

    @cached_property
    def _edited_lines(self) -> dict[str, Line | None]:
        row_ids = [entry.row_id for entry, _ in self._edited.values()]
        found = fetch(Transaction.objects.filter(id__in=row_ids), "id", "origin", "direction")
        sources = {key: (origin, direction) for key, origin, direction in found}
        links = load_links(row_ids)
        lines: dict[str, Line | None] = {}
        for entry, said in self._edited.values():
            origin, direction = sources.get(entry.row_id, ("", DEBIT))  # a bill's charge has no source row
            owed = entry.magnitude if direction == DEBIT else -entry.magnitude
            plan = links.get(entry.row_id, {}).get(Topic.PLAN)
            day = date.fromisoformat(plan.details["day"]) if plan and plan.details else entry.source_day
            kind = entry.source_kind
            if origin == Origin.MANUAL:
                day, owed = entry.day, -int(said.get("amount_minor", -owed))
                kind = said.get("kind", kind) if owed < 0 else kind  # a credit may be a payment
            moved_to = date.fromisoformat(said[BILL_EDIT]) if BILL_EDIT in said else None
            facts = (entry.currency, kind, entry.pending, entry.bill_id, entry.card_number, entry.plan_id)
            line = Line(entry.id, day, owed, *facts, entry.installment or 0, moved_to)
            lines[entry.id] = None if origin == Origin.MANUAL and said.get("deleted") else line
        return lines

    def lines(self, card_id: str, where: Q) -> list[Line]:
        """Those that match, and every edited one, which may have moved anywhere."""
        found = fetch(billed_entries().filter(where, account_id=card_id), *_COLUMNS)
        edited = self._edited_lines
        lines = [_line(*row) for row in found if row[0] not in edited]
        return lines + [line for key, line in edited.items() if line and self._edited[key][0].account_id == card_id]

    def plans(
        self, since: date | None, until: date | None = None, card_ids: Collection[str] | None = None
    ) -> list[Plan]:
        """At least those that ran between those days."""
        card_ids = self.card_ids if card_ids is None else card_ids
        bought = Q(purchase_day__range=(date.min, until or date.max))
        parts = billed_entries().filter(_running_on(since) if since else Q(account_id__in=card_ids), bought)
        plans: dict[str, Plan] = {}
        edited = self._edited_lines
        for card_id, count, day, merchant, *row in fetch(
            parts, "account_id", "installments", "purchase_day", "merchant", *_COLUMNS
        ):
            if card_id in card_ids and (line := edited[row[0]] if row[0] in edited else _line(*row)):
                if not (plan := plans.get(line.plan_id)):
                    plan = plans[line.plan_id] = Plan(line.plan_id, card_id, count, day, _naming(merchant), [])
                plan.parts.append(line)
                if line.id in edited:
                    plan.word = self._edited[line.id][1].get(PLAN_EDIT, plan.word)
        by_card = defaultdict(list)
        for plan in plans.values():
            plan.parts.sort(key=lambda part: part.number)
            by_card[plan.card_id].append(plan)
        return [plan for card_id, found in by_card.items() for plan in _completed(card_id, found)]


def _line(
    key: str, day: date, magnitude: Any, debit: bool, currency: str, kind: str, pending: bool,
    bill_id: str, card_number: str, plan_id: str, number: int | None,
) -> Line:  # fmt: skip
    owed = (from_column(magnitude) or 0) * (1 if debit else -1)
    return Line(key, day, owed, currency, kind, bool(pending), bill_id, card_number, plan_id, number or 0)


def _running_on(day: date) -> Q:
    lengths = (
        Q(installments__range=(fewer + 1, most), purchase_day__gte=add_months(day, -most))
        for fewer, most in pairwise(_PLAN_LENGTHS)
    )
    return Q(*lengths, _connector=Q.OR)


def _naming(words: str) -> frozenset[str]:
    return frozenset(word for word in words.split() if not word.startswith(_SETTLEMENT_WORDS))


def _completed(card_id: str, plans: list[Plan]) -> list[Plan]:
    entries = billed_entries().filter(account_id=card_id)
    if any(plan.parts[0].number > 1 for plan in plans):
        first_day = Transaction.objects.filter(account=card_id).order_by("date").values_list("date", flat=True).first()
        plans = joined(plans, first_day or date.max)
    settlements = []
    if unfinished := [plan for plan in plans if plan.last.number < plan.count]:
        early = Q(*(Q(search__contains=word) for word in _PAYING_EARLY), _connector=Q.OR)
        since = min(plan.last.day for plan in unfinished)
        found = entries.filter(Q(source_kind=Kind.REFUND) | early & Q(source_kind=Kind.SPENDING), plan_id="")
        for day, magnitude, kind, description, other_id in fetch(
            found.filter(source_day__gte=add_months(since, -1)),
            "source_day", "magnitude", "source_kind", "description", "other_id",
        ):  # fmt: skip
            owed, words = from_column(magnitude) or 0, _naming(read_text(description).key)
            is_refund = kind == Kind.REFUND
            settlements.append(Settlement(day, -owed if is_refund else owed, words, other_id if is_refund else ""))
    find_endings(sorted(plans, key=lambda plan: (plan.bought, plan.id)), settlements)
    return plans
