from tests.benchmarks.calls import Call

PLAYERS, ROUNDS = [f"Time {number}" for number in range(250)], 40


def league(client):
    """One season with as many entries as the household has rows, to the nearest round: 100,000 by default."""
    if not (groups := client.rest("GET ledger/groups", {})["groups"]):
        (rows,) = client.tool("caderninho_aggregate", {"metric": "count"})["totals"]
        groups = [client.tool("save_ledger_group", {"name": "Liga", "participants": [{"name": n} for n in PLAYERS]})]
        for post in range(max(1, round(rows["count"] / len(PLAYERS)))):
            table = "\n".join(f"{name}\t{(at * post) % 97 - 50},25" for at, name in enumerate(PLAYERS))
            figures = {"round": post % ROUNDS + 1, "module": f"Módulo {post // ROUNDS}", "table": table}
            client.rest(f"POST ledger/groups/{groups[0]['id']}/rounds", figures)
    return groups[0]["id"]


def call(label, page, **arguments):
    return Call(
        label,
        "get_ledger",
        lambda client: f"GET ledger/groups/{league(client)}",
        lambda client: {"group": league(client), **arguments},
        lambda client: f"/rateios/{league(client)}/{page}",
    )


CALLS = [
    call("Ledger, 250 balances", ""),
    call("Ledger, one statement", "extrato/Time 7/", participant="Time 7"),
    call("Ledger, the treasury", "extrato/treasury/", participant="treasury"),
]
