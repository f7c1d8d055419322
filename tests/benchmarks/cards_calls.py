from tests.benchmarks.calls import YEAR, Call


def _card(client):
    return client.tool("get_cards", {})["cards"][0]


def _bill_id(client):
    return _card(client)["bills"][0]["id"]


CALLS = [
    Call("Cards, limits and current bills", "get_cards", "GET cards", page="/cartoes/"),
    Call("One card's bills", page=lambda client: f"/cartoes/{_card(client)['id']}/"),
    Call(
        "One bill, with its rows and check",
        "get_cards",
        "GET cards",
        lambda client: {"bill_id": _bill_id(client)},
        lambda client: f"/cartoes/faturas/{_bill_id(client)}/",
    ),
    Call("Instalments", "get_installments", "GET installments", page="/cartoes/parcelas/"),
    Call("Card commitments, 12 months", "get_card_commitments", "GET card-commitments"),
    Call("Spending, 12 months by purchase date", "get_spending", "GET spending", {"basis": "purchase", **YEAR}),
    Call("Spending, 12 months by bill", "get_spending", "GET spending", {"basis": "bill", **YEAR}),
]
