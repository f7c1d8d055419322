"""What the couple decides once their banks are imported. Each decision calls the operations that a page would."""

from collections.abc import Callable

from caderninho.demo.accounts import Account, Bank
from caderninho.demo.couple import Couple
from household.models import PluggyProfile
from household.operations.callers import Caller
from sync.connections import update_connection


def imported_id(source: Bank | Account) -> str:
    """The id that the import gave to one of the couple's connections or accounts."""
    bank = source if isinstance(source, Bank) else source.bank
    return PluggyProfile.objects.get(client_id=bank.credentials.client_id).local_id(source.id)


def name_connections(caller: Caller, couple: Couple) -> None:
    update_connection(caller, {"id": imported_id(couple.inter.bank), "name": "Inter (MEI)"})


# In order. A feature that keeps decisions (rules, budgets, goals) adds its function here.
DECISIONS: list[Callable[[Caller, Couple], None]] = [name_connections]
