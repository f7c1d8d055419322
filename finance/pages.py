"""The accounts page, and the way in for an installation that has none."""

from collections.abc import Callable
from functools import wraps

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from finance.accounts import close_account
from finance.balances import list_balances
from finance.models import Account, AccountType, Connection
from household.dialogs import act
from household.operations.callers import Caller
from household.operations.changes import not_found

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


def accounts(request: HttpRequest) -> HttpResponse:
    balances = list_balances(Caller.of(request))
    retired = [account for account in balances.accounts if account.left_out in ("closed", "disconnected")]
    in_use = [account for account in balances.accounts if account not in retired]
    codes = {trouble.code for connection in balances.partial_connections for trouble in connection.troubles}
    context = {
        "balances": balances,
        "groups": [
            ("Contas", [account for account in in_use if account.type == AccountType.BANK]),
            ("Cartões de crédito", [account for account in in_use if account.type == AccountType.CREDIT]),
        ],
        "retired": retired,
        "importing": "IMPORT_UNFINISHED" in codes,
        "only_importing": codes == {"IMPORT_UNFINISHED"},
    }
    return render(request, "finance/accounts.html", context)


def account(request: HttpRequest, id: str) -> HttpResponse:
    for shown in list_balances(Caller.of(request)).accounts:
        if shown.id == id:
            return render(request, "finance/account.html", {"account": shown, "title": shown.name})
    raise not_found(Account, id)


def account_close(request: HttpRequest, id: str) -> HttpResponse:
    closed = "reopen" not in request.POST
    done = "Conta marcada como encerrada." if closed else "Conta reaberta."
    return act(request, close_account, {"id": id, "closed": closed}, done=done, back="accounts")
