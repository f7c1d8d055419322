from datetime import timedelta

from caderninho.demo.couple import RAFAELS_ENDING, Couple
from caderninho.demo.ids import imported_id
from finance.models import Account
from household.operations.callers import Caller
from household.operations.uploads import Upload
from planning.accounts.manual_rows import add_transactions
from planning.accounts.settings import save_account
from planning.categories.saving import save_category
from sync.connections import update_connection
from sync.statements.imports import import_statement

# Days ago, and the rest of a line of the file that the voucher's app exports.
_VOUCHER = [
    (13, "Crédito do benefício;880,00;Salário e Renda"),
    (11, "Almoço no quilo;-42,90;Restaurantes"),
    (8, "Almoço com a equipe;-57,50;Restaurantes"),
    (3, "Almoço no quilo;-38,40;Restaurantes"),
]
# Days ago, account, centavos, description and category.
_JOTTED = [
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
    # Both start empty, so their past is known. The wallet is filled by Rafael's withdrawal of that day.
    opened = {"opened_on": couple.months_ago(1, 15), "opening_minor": 0}
    save_account(caller, {"name": "Carteira", "type": "cash", "person_id": rafael, **opened})
    save_account(caller, {"name": "Vale-refeição", "type": "meal_voucher", **opened})
    fields = ("date", "account_id", "amount_minor", "description", "category")
    rows = [dict(zip(fields, (couple.today - timedelta(days), *rest), strict=True)) for days, *rest in _JOTTED]
    add_transactions(caller, {"transactions": rows})
    lines = (f"{couple.today - timedelta(days)};{rest}" for days, rest in _VOUCHER)
    file = Upload("vale-refeicao.csv", "\n".join(["Data;Descrição;Valor;Categoria", *lines]).encode())
    import_statement(caller, {"file": file, "accounts": ["Vale-refeição"]})
