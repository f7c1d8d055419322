from tests.benchmarks import examples as e
from tests.benchmarks.calls import Call, step


def upload(doors):
    return {"file": e.statement_file(doors), "accounts": ["Arquivos"]}


def imported(doors):
    doors.run("import_statement", **upload(doors))
    return {"id": doors.run("list_statement_imports")["imports"][0]["id"]}


CALLS = [
    Call("Statement files", "list_statement_imports", page="/arquivos/"),
    Call("A file of 100 rows, previewed", "preview_statement", lambda d: {"file": e.statement_file(d)}),
    Call("A file of 100 rows, imported", "import_statement", upload),
    step("keep_statement_draft", lambda d: {"file": e.statement_file(d)}),
    step("discard_statement_draft", lambda d: {"id": d.run("keep_statement_draft", file=e.statement_file(d))["id"]}),
    step("undo_statement_import", imported),
]
