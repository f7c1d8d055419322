"""Every account's balance as its source last gave it, and what they add up to in each currency."""

from collections.abc import Hashable
from typing import Literal

from finance.models import Account, AccountType
from finance.money import DECIMALS, Minor
from finance.selection import Selection
from finance.status import AccountStatus
from finance.troubles import Trouble, troubles_of
from household.models import Person
from household.operations.callers import Caller
from household.operations.registry import reads
from household.operations.schemas import Nothing, Output

LeftOut = Literal["closed", "disconnected", "repeated", "shared_limit"]


class Balance(AccountStatus):
    institution: str
    person: str
    left_out: LeftOut | None


class CurrencyTotal(Output):
    currency: str
    bank_minor: Minor = 0
    cards_minor: Minor = 0
    net_minor: Minor = 0


class PartialConnection(Output):
    name: str
    troubles: list[Trouble]


class Balances(Output):
    accounts: list[Balance]
    totals: list[CurrencyTotal]
    unknown_balance_count: int
    partial_connections: list[PartialConnection]


@reads()
def list_balances(caller: Caller, query: Nothing) -> Balances:
    """Accounts with their balances, and totals in which the same money counts once. A card's debt is negative."""
    selection, people = Selection.of(), dict(Person.objects.values_list("id", "name"))
    left_out = _left_out(selection.accounts)
    totals: dict[str, CurrencyTotal] = {}
    unknown = 0
    for account in selection.accounts:
        if account.id in left_out:
            continue
        if account.balance_minor is None or account.currency not in DECIMALS:
            unknown += 1
            continue
        total = totals.setdefault(account.currency, CurrencyTotal(currency=account.currency))
        total.net_minor += account.balance_minor
        if account.type == AccountType.CREDIT:
            total.cards_minor += account.balance_minor
        else:
            total.bank_minor += account.balance_minor
    return Balances(
        accounts=[
            Balance(
                **dict(AccountStatus.model_validate(account)),
                institution=str(account.connection or account.get_origin_display()),
                person=people[account.person_id],
                left_out=left_out.get(account.id),
            )
            for account in selection.accounts
        ],
        totals=sorted(totals.values(), key=lambda total: (total.currency != "BRL", total.currency)),
        unknown_balance_count=unknown,
        partial_connections=[
            PartialConnection(name=str(connection), troubles=troubles)
            for connection in selection.connections
            if (troubles := troubles_of(connection, selection.accounts_of(connection)))
        ],
    )


def _left_out(accounts: list[Account]) -> dict[str, LeftOut]:
    reasons: dict[str, LeftOut] = {}
    sources: dict[Hashable, str | None] = {}
    credit_lines: set[Hashable] = set()
    for account in sorted(accounts, key=_freshness, reverse=True):
        if account.closed:
            reasons[account.id] = "closed"
        elif account.connection and account.connection.disconnected:
            reasons[account.id] = "disconnected"
        elif sources.setdefault(_identity(account), account.connection_id) != account.connection_id:
            reasons[account.id] = "repeated"
        elif line := _credit_line(account):
            if line in credit_lines:
                reasons[account.id] = "shared_limit"
            credit_lines.add(line)
    return reasons


def _freshness(account: Account) -> float:
    return account.balance_as_of.timestamp() if account.balance_as_of else 0


def _identity(account: Account) -> Hashable:
    """Equal for one account seen through two connections, as a joint account or a renewed consent is."""
    number = "".join(filter(str.isalnum, account.number)).lstrip("0")
    if account.type == AccountType.CREDIT:
        marks = (number, account.name, account.holder_document or account.holder_name)
    else:
        marks = (number, account.bank_code, account.subtype or account.type)
    return (account.type, account.currency, *marks) if all(marks) else account.id


def _credit_line(account: Account) -> Hashable:
    """Cards on one consolidated limit may each repeat the whole of its debt."""
    limits = account.details.get("credit", {}).get("disaggregated_credit_limits", [])
    consolidated = any(limit.get("consolidation_type") == "CONSOLIDADO" for limit in limits)
    if consolidated and account.balance_minor:
        return (account.connection_id, account.currency, account.balance_minor)
    return None
