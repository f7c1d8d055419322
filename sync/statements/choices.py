"""What the preview page asks, and how its address becomes an import's input."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from django.http import QueryDict

from sync.statements.reading.columns import Role

NEW_ACCOUNT, NEW_CARD = "+account", "+card"
_IS_CARD = {NEW_ACCOUNT: False, NEW_CARD: True}


class Prompt(NamedTuple):
    label: str
    options: Mapping[str, str]  # by the value that is sent; none for a date


PROMPTS = {
    "day_first": Prompt(
        "Como são as datas?", {"true": "Dia primeiro: 03/04 é 3 de abril", "false": "Mês primeiro: 03/04 é 4 de março"}
    ),
    "decimal_mark": Prompt("O que separa os centavos?", {",": "Vírgula: 1.234,56", ".": "Ponto: 1,234.56"}),
    "purchases_positive": Prompt(
        "O que são os valores positivos?",
        {"true": "Compras e gastos, como em uma fatura", "false": "Dinheiro que entrou, como em um extrato"},
    ),
    "last_day": Prompt("Em que dia o extrato termina, ou a fatura vence?", {}),
}

ROLES = {
    Role.IGNORE: "Não usar",
    Role.DATE: "Data",
    Role.DESCRIPTION: "Descrição",
    Role.AMOUNT: "Valor",
    Role.CREDIT: "Entradas",
    Role.DEBIT: "Saídas",
    Role.DIRECTION: "Débito ou crédito (D/C)",
    Role.BALANCE: "Saldo",
    Role.INSTALLMENT: "Parcela",
    Role.CARD: "Final do cartão",
    Role.DOLLARS: "Valor em dólares",
    Role.BILL: "Mês da fatura",
    Role.COUNTERPARTY: "Quem pagou ou recebeu",
    Role.DOCUMENT: "CPF ou CNPJ",
    Role.CATEGORY: "Categoria",
    Role.SUBCATEGORY: "Subcategoria",
    Role.TAGS: "Etiquetas",
    Role.NOTE: "Observação",
    Role.STATUS: "Situação (pago ou não)",
    Role.CURRENCY: "Moeda",
    Role.REFERENCE: "Número do documento",
    Role.ACCOUNT: "Conta",
}

SKIPPED = {
    "balance": "saldo",
    "total": "total",
    "future": "ainda não aconteceu",
    "unpaid": "não foi pago, ou é uma previsão",
    "repeated": "repetida no arquivo",
    "text": "sem data nem descrição",
    "sheet": "aba sem extrato",
}


def input_from(form: QueryDict) -> dict[str, Any]:
    given: dict[str, Any] = {name: form[name] for name in (*PROMPTS, "person_id") if form.get(name)}
    if columns := form.getlist("columns"):
        given["columns"] = columns
    chosen = form.getlist("account")
    given["cards"] = [_IS_CARD.get(key) for key in chosen]
    given["accounts"] = [form.get(f"name_{index}", "") if key in _IS_CARD else key for index, key in enumerate(chosen)]
    return given
