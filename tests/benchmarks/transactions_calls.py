from tests.benchmarks.calls import Call

LISTING = ("get_transactions", "GET transactions")


def _newest(client):
    return client.tool("get_transactions", {"limit": 1})["transactions"][0]["id"]


CALLS = [
    Call("Transactions, newest 50", *LISTING, page="/lancamentos/"),
    Call("Transactions, text with no match", *LISTING, {"text": "inexistente"}, "/lancamentos/?text=inexistente"),
    Call("Transactions, uncategorised", *LISTING, {"category": "none"}, "/lancamentos/?category=none"),
    Call(
        "One transaction",
        "get_transaction",
        arguments=lambda client: {"id": _newest(client)},
        page=lambda client: f"/lancamentos/detalhes/{_newest(client)}/",
    ),
    Call("Review queue", "get_review", "GET review", page="/revisao/"),
    Call("Month-end checklist", "get_month_end", "GET month-end", page="/fechar-o-mes/"),
]
