"""The calls that the benchmark times. Each `*_calls.py` beside this file adds those of one feature."""

import statistics
import time
from datetime import timedelta
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from finance.days import today


class Call(NamedTuple):
    """One question, by each door that answers it. The tool and the REST route take the same arguments.

    Where they need ids, `arguments` and `page` may be functions of the client, which are called once, before timing.
    """

    label: str
    tool: str = ""
    rest: str = ""
    arguments: dict = {}
    page: str = ""


YEAR = {"from": str(today() - timedelta(365))}
LISTING = ("caderninho_transactions", "GET source/transactions")
TOTAL = ("caderninho_aggregate", "GET source/aggregate")

CALLS = [
    Call("Status and balances", "caderninho_status", "GET status"),
    Call("Source rows, newest 50", *LISTING, {"limit": 50}),
    Call("Source rows, text with no match", *LISTING, {"description": "inexistente"}),
    Call("Source debits, 12 months by category", *TOTAL, {"metric": "debits", "group_by": "category", **YEAR}),
    Call("Source cash flow, all, by month", *TOTAL, {"metric": "cash_flow", "group_by": "month"}),
    Call("Import history", rest="GET imports", page="/importacoes/"),
    Call("Connections", page="/conexoes/"),
    Call("Source rows in the admin", page="/admin/finance/transaction/"),
]
for _path in sorted(Path(__file__).parent.glob("*_calls.py")):
    CALLS += import_module(f"{__package__}.{_path.stem}").CALLS


def medians(client, call, repeats):
    """Milliseconds through MCP, REST and the page; None for a door that does not answer it."""
    call = call._replace(**{name: value(client) for name, value in call._asdict().items() if callable(value)})
    return [
        _median(repeats, client.tool, call.tool, call.arguments) if call.tool else None,
        _median(repeats, client.rest, call.rest, call.arguments) if call.rest else None,
        _median(repeats, client.page, call.page) if call.page else None,
    ]


def _median(repeats, send, *request):
    send(*request)  # the first call builds schemas and compiles templates
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        send(*request)
        times.append(time.perf_counter() - started)
    return statistics.median(times) * 1000
