from tests.benchmarks import examples as e
from tests.benchmarks.calls import Call, step

rule = e.same(e.new_rule)


def refiling(doors):
    """Moves every purchase from a bookshop, about one row in ten, to another category."""
    change = e.rule_terms("livraria") | {"id": str(rule(doors)), "set": {"category": e.new_category(doors)}}
    return change | {"expected_count": doors.run("save_rule", **change, dry_run=True)["preview"]["count"]}


CALLS = [
    Call("Rules", "get_rules", page="/regras/"),
    Call("A rule's preview", "save_rule", e.rule_terms("livraria") | {"dry_run": True}),
    Call("Activity, newest 50", "get_activity", page="/atividade/"),
    Call("A rule change over all history", "save_rule", refiling),
    step("import_rules", lambda d: {"rules": [e.rule_terms(d.unique()) | {"name": d.unique()}], "expected_count": 0}),
    step("delete_rule", lambda d: {"id": e.new_rule(d)}),
    step("get_activity_entry", lambda d: {"id": e.last_write(d)}),
    step("undo", lambda d: {"id": e.last_write(d)}),
    step(
        "undo_grant",
        lambda d: {"grant": e.grant(d), "since": "2020-01-01T00:00:00Z", "dry_run": True},
    ),
]
