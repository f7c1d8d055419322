from tests.benchmarks.calls import Call

CALLS = [
    Call("Accounts and balances", "get_accounts", "GET accounts", page="/contas/"),
    Call("Accounts, with their cards", "get_accounts", "GET accounts", {"with_cards": True}),
    Call("The household's names", "get_household", "GET household"),
    Call("Categories", "get_categories", "GET categories", page="/categorias/"),
    Call("Spaces", page="/espacos/"),
]
