"""Net worth with its history, and what the pages under it share."""

from collections.abc import Sequence
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from household.models import Person
from household.operations.callers import Caller
from planning.charts import Lines, Series, month_labels
from planning.wealth.monthly import MonthWorth
from planning.wealth.net_worth import get_net_worth

TABS = [("wealth", "Resumo"), ("investments", "Investimentos"), ("assets", "Bens"), ("loans", "Dívidas")]
SPANS = {"12": "12 meses", "24": "2 anos", "60": "5 anos"}
# Each kind of item: its heading, its icon and its colour.
KINDS = {
    "account": ("Contas", "landmark", "blue"),
    "pocket": ("Cofrinhos", "piggy-bank", "pink"),
    "investment": ("Investimentos", "sprout", "green"),
    "asset": ("Bens", "house", "amber"),
    "card": ("Cartões", "credit-card", "violet"),
    "loan": ("Empréstimos", "hand-coins", "red"),
}


def wealth(request: HttpRequest) -> HttpResponse:
    worth = get_net_worth(Caller.of(request), {**person_of(request), "months": span_of(request), "itemize": True})
    total = chosen_total(request, worth.totals)
    months = [month for month in worth.history if total and month.currency == total.currency]
    items = [item for item in worth.items or () if total and item.currency == total.currency]
    groups = [
        (*look, getattr(total, f"{kind}s_minor"), sorted(theirs, key=lambda item: -abs(item.value_minor or 0)))
        for kind, look in KINDS.items()
        if (theirs := [item for item in items if item.kind == kind])
    ]
    shown = {"worth": worth, "total": total, "totals": worth.totals, "groups": groups, "spans": SPANS}
    return render_tab(request, "wealth", shown | history_of("Patrimônio líquido", months))


def render_tab(request: HttpRequest, tab: str, context: dict[str, Any], template: str = "") -> HttpResponse:
    shared = {"tabs": TABS, "tab": tab, "people": dict(Person.objects.values_list("id", "name"))}
    return render(request, f"planning/wealth/{template or tab}.html", shared | context)


def person_of(request: HttpRequest) -> dict[str, str | None]:
    return {"person_id": request.GET.get("pessoa") or None}


def span_of(request: HttpRequest) -> int:
    return int(span) if (span := request.GET.get("meses", "")) in SPANS else 12


def chosen_total(request: HttpRequest, totals: Sequence[Any]) -> Any:
    return next((one for one in totals if one.currency == request.GET.get("moeda")), totals[0] if totals else None)


def history_of(title: str, months: Sequence[MonthWorth]) -> dict[str, Any]:
    """Only months in which everything is known are drawn: a line through the others would show a false jump."""
    whole = [index for index, month in enumerate(months) if month.net_minor is not None]
    drawn, chart = months[whole[0] :] if whole else [], None
    if len(whole) > 1:
        series = Series(title, [month.net_minor for month in drawn], "green", area=True)
        chart = Lines(title, month_labels(month.month for month in drawn), [series], currency=drawn[0].currency)
    return {
        "chart": chart,
        "months": [month for month in reversed(months) if month.net_minor is not None or month.known_minor],
        "known_since": drawn[0].month if drawn and len(whole) < len(months) else None,
    }
