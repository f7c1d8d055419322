from tests.benchmarks.calls import Call

CALLS = [
    Call("Invoices, newest 50", "get_invoices", "GET invoices", page="/notas/"),
    Call("Products, first 50", "get_stock", "GET products", page="/notas/produtos/"),
]
