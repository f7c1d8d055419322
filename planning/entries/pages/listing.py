from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from planning.entries.ids import require_entries
from planning.entries.shown import latest_rows, shown_rows


def transactions(request: HttpRequest) -> HttpResponse:
    return render(request, "planning/entries/transactions.html", {"rows": latest_rows({}, 50)})


def transaction(request: HttpRequest, id: str) -> HttpResponse:
    return render(request, "planning/entries/transactions.html", {"rows": shown_rows(require_entries([id]).values())})
