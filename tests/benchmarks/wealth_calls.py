from tests.benchmarks.calls import Call

MORTGAGE = {
    "name": "Financiamento",
    "system": "sac",
    "principal_minor": "15000000",
    "rate_percent": "0.3",
    "installments": 360,
    "first_due": "2022-01-10",
}


def mortgage(client):
    """A 30-year loan whose instalments are the size of many ordinary rows, which makes suggesting payments hardest."""
    if not client.rest("GET loans", {})["loans"]:
        client.tool("save_loan", MORTGAGE)
    return {"id": "financiamento", "prepay_minor": "1000000"}


def mortgage_page(client):
    return f"/patrimonio/dividas/contrato/{mortgage(client)['id']}/"


CALLS = [
    Call("One loan and a prepayment", "get_loans", "GET loans", mortgage, mortgage_page),
    Call("Net worth, 12 months", "get_net_worth", "GET net-worth", page="/patrimonio/"),
    Call("Investments, 12 months", "get_investments", "GET investments", {"months": 12}, "/patrimonio/investimentos/"),
]
