from household.operations.callers import OPERATOR
from planning.ledger.posting import post_ledger_entries
from planning.trail.activity import get_activity
from tests.planning.ledger.groups import Group


def last_told():
    (line,) = get_activity(OPERATOR).activity[0].lines
    return [text.replace("\xa0", " ") for text in (line.text, *line.details)]


def test_the_activity_page_tells_an_expense_a_settlement_and_a_reversal(db):
    group = Group()
    dinner = group.split(amount_minor=9000, payer="Marina")
    assert last_told() == ["Rateou “Jantar” no grupo “Praia”", "Marina pagou R$ 90,00", "divisão entre 3 pessoas"]
    group.split(amount_minor=500, payer="Marina", among={"Beto": 1})
    assert last_told()[2] == "Jantar: R$ 5,00 a débito de Beto"
    group.post({"type": "settlement", "participant": "Beto", "to": "Marina", "amount_minor": 3000})
    assert last_told() == ["Registrou um acerto no grupo “Praia”", "R$ 30,00 de Beto para Marina"]
    post_ledger_entries(OPERATOR, {"group": group.id, "reverse": [dinner.id]})
    told = last_told()
    assert told[:2] == ["Estornou 4 lançamentos no grupo “Praia”", "Estorno: Jantar: R$ 90,00 a débito de Marina"]
    assert told[-1] == "e mais 1"
