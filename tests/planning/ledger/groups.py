"""The ledger, in the words that tests use."""

import pytest

from household.operations.callers import OPERATOR
from household.operations.refusals import Refusal
from planning.ledger.expenses import split_expense
from planning.ledger.groups import save_ledger_group
from planning.ledger.listing import get_ledger
from planning.ledger.posting import post_ledger_entries


class Group:
    """Marina is of the household."""

    def __init__(self, name="Praia", others=("Ana Lima", "Beto")):
        participants = [{"name": "Marina", "person_id": "self"}, *({"name": other} for other in others)]
        saved = save_ledger_group(OPERATOR, {"name": name, "participants": participants, "season": "2026"})
        self.id, self.ids, self.url = saved.id, saved.participants, f"/rateios/{saved.id}/"

    def save(self, **fields):
        return save_ledger_group(OPERATOR, {"group": self.id, **fields})

    def post(self, *entries, caller=OPERATOR, key=None, **fields):
        return post_ledger_entries(caller, {"group": self.id, "entries": entries, **fields}, key=key).entries

    def split(self, caller=OPERATOR, **fields):
        return split_expense(caller, {"group": self.id, "description": "Jantar", **fields})

    def view(self, caller=OPERATOR, **query):
        return get_ledger(caller, {"group": self.id, **query})

    def balances(self, **query):
        return [participant.balance_minor for participant in self.view(**query).participants]


def draft(type, participant="Beto", amount=None, **fields):
    return {"type": type, "participant": participant, "amount_minor": amount, **fields}


def refused(call, *arguments, **fields):
    with pytest.raises(Refusal) as caught:
        call(*arguments, **fields)
    return caught.value
