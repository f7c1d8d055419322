from tests.benchmarks.calls import Call

CALLS = [
    Call("Accounts and balances", "get_accounts", "GET accounts", page="/contas/"),
    Call("Accounts, with their cards", "get_accounts", "GET accounts", {"with_cards": True}),
    Call("Categories", "get_categories", "GET categories", page="/categorias/"),
    Call("Spaces", page="/espacos/"),
]
