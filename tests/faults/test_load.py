"""Eight clients read, edit and log in while the cluster imports. With `-s` it prints how long they waited."""

import statistics
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count
from threading import Event

import pytest

from finance.days import today
from tests.benchmarks.client import Client
from tests.benchmarks.household import generate
from tests.faults.servers import assert_imported_once, connect, simulated, wait_for_the_imports
from tests.running import PASSWORD

PAGES = ("/", "/lancamentos/", "/contas/")
THINKING_SECONDS = 0.25
BETWEEN_LOGINS_SECONDS = 8  # under the limit on tries


def read(client, number):
    client.page(PAGES[number % len(PAGES)])


def ask(client, number):
    client.tool("get_spending", {"group_by": ["category"]})


def log_in(client, number):
    client.browser.cookies.clear()
    client.page("/entrar/")
    form = {"username": "admin", "password": PASSWORD, "csrfmiddlewaretoken": client.browser.cookies["csrftoken"]}
    assert client.browser.post(f"{client.url}/entrar/", form, allow_redirects=False).status_code == 302


@pytest.mark.parametrize("rows", [2000, pytest.param(100_000, marks=pytest.mark.long)])
def test_eight_clients_are_all_served_during_an_import(installation, postgresql, rows):
    first, items = generate(200, seed=2, today=today(), surname="Pioneira")[0], generate(rows, seed=1, today=today())
    done, waits = Event(), defaultdict(list)

    def edit(client, number):
        client.tool("edit_transactions", {"ids": [edited], "set": {"note": f"nota {number}"}})

    def keep_calling(call):
        with closing(client.twin()) as own:
            for number in count():
                started = time.perf_counter()
                call(own, number)
                waits[call.__name__].append(time.perf_counter() - started)
                if done.wait(BETWEEN_LOGINS_SECONDS if call is log_in else THINKING_SECONDS):
                    return

    with simulated(installation, [first, *items]):
        connect(installation, [first])
        with closing(Client(installation.serve())) as client, ThreadPoolExecutor(8) as threads:
            wait_for_the_imports(client, 60)
            edited = client.tool("get_transactions", {"limit": 1})["transactions"][0]["id"]
            connect(installation, items)
            callers = [threads.submit(keep_calling, call) for call in (read, read, read, ask, edit, edit, edit, log_in)]
            try:
                started = time.perf_counter()
                client.rest("POST sync", {})
                wait_for_the_imports(client, 1200)
                print(f"\n{rows} rows imported in {time.perf_counter() - started:.0f} s")
            finally:
                done.set()
            for caller in callers:
                caller.result()
            for name, seconds in waits.items():
                print(
                    f"{name}: {len(seconds)} calls, median {statistics.median(seconds):.3f} s, max {max(seconds):.2f} s"
                )
            assert not [line for line in installation.logs() if line["level"] == "error"]
            assert_imported_once(installation, client, [first, *items])
