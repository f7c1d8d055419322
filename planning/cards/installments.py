"""Purchases in instalments, and what they commit in the months ahead."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from finance.bulk import fetch
from finance.days import month_label, month_number, today
from finance.money import HOME_CURRENCY, Minor
from finance.selection import Ids, Period
from household.operations.callers import Caller
from household.operations.changes import find
from household.operations.cursors import Paged, Pager
from household.operations.refusals import Refusal
from household.operations.registry import reads
from household.operations.schemas import Id, Output, Text
from planning.accounts.roster import roster
from planning.cards.lines import Line
from planning.cards.names import cards_named
from planning.cards.outlook import bill_id
from planning.cards.placement import Placement
from planning.cards.plans import Plan, Unsent
from planning.cards.sources import CardRows
from planning.cards.wallet import Wallet
from planning.entries.filters import Freshness, Scope, Subject, View
from planning.entries.ids import require_entries
from planning.entries.models import Entry
from planning.matching.rows import read_text
from planning.spaces.models import Space

PlanStatus = Literal["active", "finished", "paid_early", "refunded"]


class PlanQuery(Paged):
    account_ids: Ids | None = None
    text: Text | None = None
    """Shop or note; finds finished ones too."""
    include_finished: bool = False
    id: Id | None = None
    """Of a plan or a part: lists its parts."""


class ListedPart(Output):
    number: int
    due_date: date  # of its bill
    date: date
    amount_minor: Minor
    state: Literal["charged", "coming", "projected", "not_sent"]
    bill_id: str
    transaction_id: str | None = None


class ListedPlan(Output):
    id: str
    description: str
    account_id: str
    category: str | None = None
    note: str | None = None
    currency: str
    purchase_date: date
    count: int
    part_minor: Minor
    total_minor: Minor
    parts_left: int  # dated after today
    left_minor: Minor
    last_due_date: date  # of the bill that has its last part
    status: PlanStatus
    manual: bool | None = None
    parts: list[ListedPart] | None = None


class PlanTotal(Output):
    currency: str
    count: int = 0
    left_minor: Minor = 0


class Plans(Freshness):
    plans: list[ListedPlan]
    totals: list[PlanTotal]
    next_cursor: str | None


@reads(mcp=True, rest="GET installments")
def get_installments(caller: Caller, query: PlanQuery) -> Plans:
    """Card purchases in instalments: what is left of each and when it ends, the soonest first."""
    view, day = View(Subject(text=query.text)), today()
    card_ids = [card.id for card in cards_named(query.account_ids, roster())] if query.account_ids else None
    wallet = Wallet(card_ids=card_ids, selection=view.selection)
    if query.id:
        plans = [plan_named(query.id)]
        wallet = Wallet(card_ids=[plans[0].card_id], selection=view.selection)
    elif query.text:
        found = dict(fetch(Entry.objects.filter(view.on_details, purchase_day__gt=date.min), "id", "purchase_day"))
        plans = wallet.rows.plans(min(found.values())) if found else []
        plans = [plan for plan in plans if any(part.id in found for part in plan.parts)]
    else:
        plans = (
            wallet.rows.plans(None)
            if query.include_finished
            else [plan for plan in wallet.rows.plans(day) if plan.coming(day)]
        )

    totals: dict[str, PlanTotal] = {}
    for plan in plans:
        total = totals.setdefault(plan.last.currency, PlanTotal(currency=plan.last.currency))
        total.count += 1
        total.left_minor += sum(part.owed for part in plan.coming(day))
    pager, places = Pager.of(query, (view.version, day)), {plan.id: _place(plan, day) for plan in plans}
    after = pager.position() or []
    ordered = sorted((plan for plan in plans if places[plan.id] > after), key=lambda plan: places[plan.id])
    page, next_cursor = pager.cut(ordered, lambda plan: places[plan.id])
    return Plans(
        plans=_listed(page, wallet, with_parts=bool(query.id)),
        totals=sorted(totals.values(), key=lambda total: (total.currency != HOME_CURRENCY, total.currency)),
        next_cursor=next_cursor,
        **dict(view.freshness()),
    )


def plan_named(given: str) -> Plan:
    entry = require_entries([given])[given]
    plans = CardRows([entry.account_id]).plans(entry.purchase_day) if entry.plan_id else []
    if (plan := next((p for p in plans if any(part.plan_id == entry.plan_id for part in p.parts)), None)) is None:
        raise Refusal("NOT_FOUND", f"O lançamento “{given}” não é de uma compra parcelada. Confira o id na listagem.")
    return plan


def _place(plan: Plan, day: date) -> list[str]:
    """Those that end soonest first, then the finished ones from the latest back."""
    ends = plan.final.day
    return [f"0{ends}" if plan.coming(day) else f"1{(date.max - ends).days:07d}", plan.id]


def _listed(plans: Sequence[Plan], wallet: Wallet, with_parts: bool) -> list[ListedPlan]:
    parts = Entry.objects.filter(id__in=[part.id for plan in plans for part in plan.parts])
    shown = {key: rest for key, *rest in fetch(parts, "id", "description", "category", "note")}
    listed = []
    for plan in plans:
        card, coming = wallet.cards[plan.card_id], plan.coming(wallet.today)
        placement = Placement(card.calendar, card.numbers, (), [plan])
        description, category, _ = shown[plan.parts[0].id]
        listed.append(
            ListedPlan(
                id=plan.id,
                description=read_text(description).name,
                account_id=card.id,
                category=category or None,
                note=next(filter(None, (shown[part.id][2] for part in plan.parts)), None),
                currency=plan.last.currency,
                purchase_date=plan.bought,
                count=plan.count,
                part_minor=plan.last.owed,
                total_minor=plan.whole,
                parts_left=len(coming),
                left_minor=sum(part.owed for part in coming),
                last_due_date=_due(plan.final, placement),
                status=plan.ending or ("active" if coming else "finished"),
                manual=plan.typed or None,
                parts=[_part(part, plan, placement, wallet.today) for part in plan.every_part] if with_parts else None,
            )
        )
    return listed


def _due(part: Line | Unsent, placement: Placement) -> date:
    return placement.calendar[
        placement.number_of(part) if isinstance(part, Line) else placement.number_of_part(part)
    ].due


def _part(part: Line | Unsent, plan: Plan, placement: Placement, day: date) -> ListedPart:
    due = _due(part, placement)
    return ListedPart(
        number=part.number,
        date=part.day,
        amount_minor=part.owed,
        state=("coming" if part.day > day else "charged")
        if isinstance(part, Line)
        else ("projected" if part.number > plan.last.number else "not_sent"),
        bill_id=bill_id(plan.card_id, due),
        due_date=due,
        transaction_id=part.id if isinstance(part, Line) else None,
    )


class CommitmentQuery(Period):
    months: Annotated[int, Field(ge=1, le=600)] = 12
    account_ids: Ids | None = None
    space_id: Id | None = None


class Commitment(Output):
    month: str
    currency: str
    installments_minor: Minor = 0
    projected_minor: Minor = 0  # of those, the parts that the bank has not sent
    count: int = 0
    ending_minor: Minor = 0  # of those, the last parts: what the next month is relieved of
    by_card: dict[str, Minor] = {}


class Commitments(Freshness):
    months: list[Commitment]
    totals: list[PlanTotal]  # of those months; the count is of parts


@reads(mcp=True, rest="GET card-commitments")
def get_card_commitments(caller: Caller, query: CommitmentQuery) -> Commitments:
    """Instalments dated after today, projected ones included, for each month from this one."""
    view, day = View(Scope()), today()
    cards = {account.family for account in view.household.accounts.values() if account.is_card}
    if query.account_ids:
        cards = {card.id for card in cards_named(query.account_ids, roster(view))}
    plans = CardRows(cards).plans(day)
    if query.space_id:
        lasts = Entry.objects.filter(id__in=[plan.last.id for plan in plans], space_id=find(Space, query.space_id).id)
        in_space = set(lasts.values_list("id", flat=True))
        plans = [plan for plan in plans if plan.last.id in in_space]
    first, last = max(day, query.first or day), query.last or date.max
    numbers = range(month_number(first), min(month_number(first) + query.months, month_number(last) + 1))
    parts = defaultdict(list)
    for plan in plans:
        for part in plan.coming(day):
            if first <= part.day <= last and month_number(part.day) in numbers:
                parts[plan.last.currency, month_number(part.day)].append((plan, part))
    currencies = sorted({HOME_CURRENCY, *(currency for currency, _ in parts)}, key=lambda c: (c != HOME_CURRENCY, c))
    months = [_commitment(currency, n, parts[currency, n]) for currency in currencies for n in numbers]
    totals = {currency: PlanTotal(currency=currency) for currency in currencies}
    for month in months:
        totals[month.currency].count += month.count
        totals[month.currency].left_minor += month.installments_minor
    return Commitments(months=months, totals=list(totals.values()), **dict(view.freshness()))


def _commitment(currency: str, month: int, parts: Sequence[tuple[Plan, Line | Unsent]]) -> Commitment:
    by_card: dict[str, int] = defaultdict(int)
    for plan, part in parts:
        by_card[plan.card_id] += part.owed
    return Commitment(
        month=month_label(month),
        currency=currency,
        installments_minor=sum(by_card.values()),
        projected_minor=sum(part.owed for _, part in parts if isinstance(part, Unsent)),
        count=len(parts),
        ending_minor=sum(part.owed for plan, part in parts if part.number == plan.count),
        by_card=by_card,
    )
