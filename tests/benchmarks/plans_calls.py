from tests.benchmarks.calls import Call


def with_budget(client):
    if client.rest("GET budget", {}).get("proposal"):
        client.tool("save_budget", {"accept_proposal": True})
    return {}


def with_goals(client):
    if not client.rest("GET goals", {})["goals"]:
        account = client.rest("GET forecast", {})["accounts"][0]["id"]
        client.tool("save_goal", {"name": "Reserva", "reserve_months": 6, "links": [account]})
        client.tool("save_goal", {"name": "Viagem", "target_minor": "900000", "contribute": {"amount_minor": "50000"}})
    return {}


CALLS = [
    Call("Budget, with what is committed", "get_budget", "GET budget", with_budget, "/orcamento/"),
    Call("Goals and the reserve", "get_goals", "GET goals", with_goals, "/metas/"),
    Call("Alerts", "get_alerts", "GET alerts", page="/avisos/"),
]
