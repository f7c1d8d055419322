from tests.benchmarks import examples as e
from tests.benchmarks.calls import YEAR, Call, step

LISTING, TOTAL = "caderninho_transactions", "caderninho_aggregate"

CALLS = [
    Call("Status and balances", "caderninho_status"),
    Call("Source rows, newest 50", LISTING, {"limit": 50}),
    Call("Source rows, text with no match", LISTING, {"description": "inexistente"}),
    Call("Source debits, 12 months by category", TOTAL, {"metric": "debits", "group_by": "category", **YEAR}),
    Call("Source cash flow, all, by month", TOTAL, {"metric": "cash_flow", "group_by": "month"}),
    Call("Import history", "list_runs", page="/importacoes/"),
    Call("An import that is not due", "caderninho_sync"),
    step("add_connections", lambda d: {"item_ids": [e.connection(d)["id"]]}),
    step("update_connection", lambda d: {"id": e.connection(d)["id"], "name": d.unique("Itaú")}),
    step("open_pluggy_connect"),
    step("save_profile", lambda d: {"id": e.connection(d)["profile_id"], "name": d.unique()}),
    step("delete_profile", lambda d: {"id": e.new_profile(d)}),
]
