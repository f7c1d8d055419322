from tests.benchmarks.calls import Call

_RULE = {"any_of": [[{"field": "text", "op": "contains", "value": "livraria"}]], "set": {"category": "Lazer"}}

CALLS = [
    Call("Rules", "get_rules", "GET rules", page="/regras/"),
    Call("A rule's preview", "save_rule", "POST rules", _RULE | {"dry_run": True}),
    Call("Activity, newest 50", "get_activity", "GET activity", page="/atividade/"),
]
