"""Money that an account sets aside (a cofrinho or caixinha), outside its balance."""

from typing import NamedTuple

from django.utils.text import slugify

from finance.models import Account
from finance.money import DECIMALS


class Pocket(NamedTuple):
    id: str  # its account's id, then its own key
    name: str
    currency: str
    minor: int


def pockets_of(account: Account) -> list[Pocket]:
    found: dict[str, Pocket] = {}
    for listed in account.details.get("bank", {}).get("reserved_balances", []):
        name = listed.get("name", "Dinheiro guardado")
        stem = f"{account.id}~{slugify(listed.get('identification', name))[:80]}"
        for amount in listed.get("available_amounts", []):
            if (currency := amount.get("currency_code", account.currency)) in DECIMALS and "amount_minor" in amount:
                key = stem if currency == account.currency else f"{stem}-{currency}"
                before = found[key].minor if key in found else 0
                found[key] = Pocket(key, name, currency, before + int(amount["amount_minor"]))
    return list(found.values())
