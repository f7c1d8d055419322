from datetime import timedelta

from caderninho.demo.couple import RAFAELS_ENDING, Couple
from caderninho.demo.ids import imported_id
from finance.models import Account
from household.operations.callers import Caller
from planning.accounts.manual_rows import add_transactions
from planning.accounts.settings import save_account
from planning.categories.saving import save_category
from sync.connections import update_connection

# Days ago, account, centavos, description and category.
_JOTTED = [
    (13, "Vale-refeição", 880_00, "Crédito do benefício", "Salário e Renda"),
    (11, "Vale-refeição", -42_90, "Almoço no quilo", "Restaurantes"),
    (8, "Vale-refeição", -57_50, "Almoço com a equipe", "Restaurantes"),
    (3, "Vale-refeição", -38_40, "Almoço no quilo", "Restaurantes"),
    (9, "Carteira", -64_00, "Feira livre", "Feira"),
    (5, "Carteira", -20_00, "Pastel e caldo de cana", "Lanches"),
    (2, "Carteira", -71_50, "Feira livre", "Feira"),
]


def decide(caller: Caller, couple: Couple) -> None:
    update_connection(caller, {"id": imported_id(couple.inter.bank), "name": "Inter (MEI)"})
    rafael = Account.objects.get(id=imported_id(couple.bb)).person_id
    additional = {"number": RAFAELS_ENDING, "name": "Adicional do Rafael", "person_id": rafael}
    save_account(caller, {"id": imported_id(couple.itau_card), "card": additional})
    save_category(caller, {"name": "Feira", "group": "Alimentação", "icon": "apple"})
    opened = {"opened_on": couple.today - timedelta(14)}
    save_account(caller, {"name": "Carteira", "type": "cash", "opening_minor": 240_00, **opened})
    save_account(caller, {"name": "Vale-refeição", "type": "meal_voucher", "opening_minor": 31_20, **opened})
    fields = ("date", "account_id", "amount_minor", "description", "category")
    rows = [dict(zip(fields, (couple.today - timedelta(days), *rest), strict=True)) for days, *rest in _JOTTED]
    add_transactions(caller, {"transactions": rows})
