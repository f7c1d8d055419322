"""The way in for an installation that has no accounts."""

from collections.abc import Callable
from functools import wraps

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from finance.models import Account, Connection

Page = Callable[[HttpRequest], HttpResponse]

_OFFERED = "offered_first_run"


def welcomes_newcomers(home: Page) -> Page:
    """With no bank yet, the home page leads to the first run: once a session, so that it can be skipped."""

    @wraps(home)
    def view(request: HttpRequest) -> HttpResponse:
        if Connection.objects.exists() or Account.objects.exists() or request.session.get(_OFFERED):
            return home(request)
        request.session[_OFFERED] = True
        return redirect("first_run")

    return view
