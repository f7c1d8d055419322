from tests.benchmarks import examples as e
from tests.benchmarks.calls import Call, step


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


def limit(doors):
    return {"limits": [{"category": "mercado", "limit_minor": f"{doors.number()}000"}]}


def contribution(doors):
    doors.run("save_goal", id=e.goal(doors), contribute={"amount_minor": "5000"})
    return {"id": str(doors.run("get_goals", id=e.goal(doors))["goals"][0]["contributions"][0]["id"])}


CALLS = [
    Call("Budget, with what is committed", "get_budget", with_budget, "/orcamento/"),
    Call("Goals and the reserve", "get_goals", with_goals, "/metas/"),
    Call("Alerts", "get_alerts", page="/avisos/"),
    step("delete_budget", lambda d: {"id": d.run("save_budget", **limit(d))["space_id"]}),
    step("save_budget", limit),
    step("save_goal", lambda d: {"id": e.goal(d), "contribute": {"amount_minor": "5000"}}),
    step("delete_goal", lambda d: {"id": e.new_goal(d)}),
    step("delete_contribution", contribution),
    step("save_alerts", {"read_all": True}),
    step("add_alert_destination", lambda d: {"name": d.unique(), "address": e.channel(d)}),
    step("delete_alert_destination", lambda d: {"id": e.new_destination(d)}),
    step("resend_alert", {"id": 1}),
]
