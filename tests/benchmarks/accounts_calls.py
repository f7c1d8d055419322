from tests.benchmarks import examples as e
from tests.benchmarks.calls import Call, step

CALLS = [
    Call("Accounts and balances", "get_accounts", page="/contas/"),
    Call("Accounts, with their cards", "get_accounts", {"with_cards": True}),
    Call("Categories", "get_categories", page="/categorias/"),
    Call("The household's names", "get_household"),
    Call("Spaces", page="/espacos/"),
    step("save_account", lambda d: {"name": d.unique(), "type": "bank"}),
    step("delete_account", lambda d: {"id": e.new_account(d)}),
    step("close_account", lambda d: {"id": e.bank_account(d), "closed": False}),
    step("add_transactions", lambda d: {"transactions": [{"account_id": e.wallet(d), "amount_minor": "-1990"}]}),
    step("set_balance", lambda d: {"account_id": e.wallet(d), "balance_minor": f"{d.number()}00"}),
    step("save_category", lambda d: {"name": d.unique()}),
    step("delete_category", lambda d: {"id": e.new_category(d)}),
    step("save_category_group", lambda d: {"name": d.unique()}),
    step("delete_category_group", lambda d: {"id": e.new_category_group(d)}),
    step("save_tag", lambda d: {"name": d.unique()}),
    step("delete_tag", lambda d: {"id": e.new_tag(d)}),
    step("delete_record", lambda d: {"type": "tag", "id": e.new_tag(d)}),
    step("save_space", lambda d: {"name": d.unique()}),
    step("delete_space", lambda d: {"id": e.new_space(d)}),
]
