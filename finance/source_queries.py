"""Pluggy's rows exactly as the banks sent them: no edit, no matching, nothing pruned."""

from collections import defaultdict
from datetime import date
from operator import itemgetter
from typing import Any, Literal, Self

from django.db.models import CharField, Count, F, Q, QuerySet
from django.db.models.functions import Cast, Substr
from pydantic import model_validator

from finance.days import today
from finance.lookups import ContainsInAnyCase, before
from finance.minor_field import MinorSum
from finance.models import AccountType, Origin, Transaction
from finance.money import Currency, GivenMinor, Minor
from finance.selection import Coverage, Ids, Period, Selection
from finance.source_rows import CREDIT, DEBIT, POSTED, SourceRow
from household.operations.callers import Caller
from household.operations.cursors import Paged, Pager
from household.operations.registry import reads
from household.operations.schemas import Id, Output, Text

_NEWEST_FIRST = ("date", "account_id", "id")
_GROUPS = {"account": F("account_id"), "category": F("category"), "month": Substr(Cast("date", CharField()), 1, 7)}


class SourceFilter(Period):
    account_ids: Ids | None = None
    connection_ids: Ids | None = None
    person_id: Id | None = None
    profile_id: Id | None = None
    currency: Currency | None = None
    direction: Literal["DEBIT", "CREDIT"] | None = None
    status: Literal["POSTED", "PENDING"] | None = None
    category: Text | None = None
    """The source's exact label."""
    description: Text | None = None
    """Substring; ignores case, not accents."""
    min_amount_minor: GivenMinor | None = None
    """Signed; needs currency."""
    max_amount_minor: GivenMinor | None = None

    @model_validator(mode="after")
    def _amounts_make_sense(self) -> Self:
        bounds = [bound for bound in (self.min_amount_minor, self.max_amount_minor) if bound is not None]
        if bounds and not self.currency:
            raise ValueError("Para filtrar por valor, informe também currency.")
        if bounds != sorted(bounds):
            raise ValueError("O valor mínimo é maior que o máximo.")
        return self

    def selection(self) -> Selection:
        return Selection.of(self.account_ids, self.connection_ids, self.person_id, self.profile_id)

    def rows(self) -> QuerySet[Transaction]:
        conditions = {
            "date__gte": self.first,
            "date__lte": self.last,
            "currency": self.currency,
            "direction": self.direction,
            "status": self.status,
            "category": self.category,
            "amount_minor__gte": self.min_amount_minor,
            "amount_minor__lte": self.max_amount_minor,
        }
        rows = Transaction.objects.filter(origin=Origin.PLUGGY)
        rows = rows.filter(**{name: value for name, value in conditions.items() if value is not None})
        return rows.filter(ContainsInAnyCase(F("description"), self.description)) if self.description else rows


class SourceListing(SourceFilter, Paged):
    pass


class SourceTransaction(Output):
    id: str
    account_id: str
    date: date
    amount_minor: Minor | None
    currency: str
    direction: str
    status: str
    description: str
    category: str | None
    identification: dict[str, Any] | None


class SourcePage(Coverage):
    transactions: list[SourceTransaction]
    next_cursor: str | None


@reads(mcp=True, rest="GET source/transactions")
def caderninho_transactions(caller: Caller, query: SourceListing) -> SourcePage:
    """Source view: rows as the banks sent them, newest first, with pending, future and re-sent ones.
    Negative is money out; a null amount is unknown."""
    selection = query.selection()
    pager = Pager.of(
        query, [(account.id, account.rows_version) for account in selection.accounts if account.connection]
    )
    # Naming the accounts to leave out makes SQLite walk the date index, instead of sorting all the others' rows.
    rows = query.rows().exclude(account__in=[a.id for a in selection.every_account if a not in selection.accounts])
    if position := pager.position():
        rows = rows.filter(before(dict(zip(_NEWEST_FIRST, position, strict=True))))
    ordered = rows.order_by(*(f"-{name}" for name in _NEWEST_FIRST)).values(*SourceRow._fields)
    page, next_cursor = pager.cut(ordered, itemgetter(*_NEWEST_FIRST))
    return SourcePage(
        transactions=[SourceTransaction(**row) for row in page],
        next_cursor=next_cursor,
        **dict(selection.coverage()),
    )


class SourceAggregation(SourceFilter):
    metric: Literal["count", "debits", "credits", "cash_flow"] = "count"
    group_by: Literal["account", "category", "month"] | None = None


class SourceTotal(Output):
    currency: str
    total_minor: Minor | None = None
    count: int = 0
    unknown_amount_count: int = 0


class SourceGroup(SourceTotal):
    key: str | None


class SourceTotals(Coverage):
    metric: str
    reference_day: date
    totals: list[SourceTotal]
    groups: list[SourceGroup] | None = None


@reads(mcp=True, rest="GET source/aggregate")
def caderninho_aggregate(caller: Caller, query: SourceAggregation) -> SourceTotals:
    """Source view: totals per currency over the whole selection. count takes every row; the others take POSTED rows
    up to today. debits and credits are magnitudes, not spending and income; cash_flow is signed, bank accounts only."""
    selection, day = query.selection(), today()
    accounts = [a for a in selection.accounts if query.metric != "cash_flow" or a.type == AccountType.BANK]
    rows = query.rows().filter(account__in=[account.id for account in accounts])
    figures: dict[str, Any] = {"count": Count("*"), "known": Count("amount_minor")}
    if query.metric != "count":
        direction = {"debits": Q(direction=DEBIT), "credits": Q(direction=CREDIT)}.get(query.metric, Q())
        rows = rows.filter(direction, status=POSTED, date__lte=day)
        figures["total"] = MinorSum("amount_minor")
    key = {"key": _GROUPS[query.group_by]} if query.group_by else {}
    groups: list[Any] = list(rows.values("currency", **key).annotate(**figures))
    groups.sort(key=lambda group: (group["currency"], group.get("key") or ""))
    by_currency = defaultdict(list)
    for group in groups:
        by_currency[group["currency"]].append(group)
    return SourceTotals(
        metric=query.metric,
        reference_day=day,
        totals=[SourceTotal(**_sum(parts, query.metric)) for parts in by_currency.values()],
        groups=[SourceGroup(key=group["key"], **_sum([group], query.metric)) for group in groups] if key else None,
        **dict(selection.coverage()),
    )


def _sum(groups: list[dict[str, Any]], metric: str) -> dict[str, Any]:
    count, known, total = (sum(group.get(name, 0) for group in groups) for name in ("count", "known", "total"))
    return {
        "currency": groups[0]["currency"],
        "count": count,
        "unknown_amount_count": count - known,
        "total_minor": {"count": None, "debits": -total}.get(metric, total),
    }
