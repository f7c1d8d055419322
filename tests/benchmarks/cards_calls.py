from tests.benchmarks import examples as e
from tests.benchmarks.calls import YEAR, Call, step

CALLS = [
    Call("Cards, limits and current bills", "get_cards", page="/cartoes/"),
    Call("One card's bills", page=lambda client: f"/cartoes/{e.card(client)['id']}/"),
    Call(
        "One bill, with its rows and check",
        "get_cards",
        lambda client: {"bill_id": e.bill(client)},
        lambda client: f"/cartoes/faturas/{e.bill(client)}/",
    ),
    Call("Instalments", "get_installments", page="/cartoes/parcelas/"),
    Call("Instalments, finished ones too", "get_installments", {"include_finished": True}),
    Call("Card commitments, 12 months", "get_card_commitments"),
    Call("Spending, 12 months by purchase date", "get_spending", {"basis": "purchase", **YEAR}),
    Call("Spending, 12 months by bill", "get_spending", {"basis": "bill", **YEAR}),
    step("save_card", lambda d: {"id": e.card(d)["id"], "limit_minor": f"{d.number()}000000"}),
    step("save_installment_plan", e.plan_terms),
    step("delete_installment_plan", lambda d: {"id": e.new_plan(d)}),
]
