"""Accounts can be named as well as identified."""

from collections.abc import Iterable, Sequence

from finance.models import Account
from planning.categories.names import id_named
from planning.spaces.models import AccountSetting


def account_names(accounts: Sequence[Account]) -> dict[str, str]:
    """What a person called each, or else the bank's name for it after its connection's."""
    given = dict(AccountSetting.objects.exclude(name="").values_list("account", "name"))
    return {account.id: given.get(account.id) or bank_name(account) for account in accounts}


def account_ids_of(given: Iterable[str], accounts: Sequence[Account], path: str = "account_ids") -> list[str]:
    known = {account.id for account in accounts}
    return [key if key in known else id_named(key, account_names(accounts).items(), path, "a conta") for key in given]


def bank_name(account: Account) -> str:
    bank = account.connection.name if account.connection else ""
    return account.name if bank.casefold() in account.name.casefold() else f"{bank} · {account.name}"
