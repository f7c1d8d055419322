"""Real servers that import a generated household from a simulated Pluggy."""

from contextlib import contextmanager

from caderninho.demo.simulator import Simulator
from finance.days import today
from tests.benchmarks import household
from tests.running import wait_until


@contextmanager
def simulated(installation, items, page_size=500):
    with Simulator(items, page_size=page_size) as simulator:
        installation.environment |= household.environment(simulator)
        yield


def connect(installation, items):
    installation.run("connection", "add", *(item.id for item in items))


def wait_for_the_imports(client, seconds):
    def is_done():
        status = client.rest("GET status", {})
        return not status["partial"] and not client.tool("get_overview", {}).get("updating")

    wait_until(is_done, seconds, pause=0.5)


def assert_imported_once(installation, client, items):
    expected = household.totals(items, today())
    for metric, figure in (("count", "count"), ("debits", "total_minor"), ("credits", "total_minor")):
        [total] = client.tool("caderninho_aggregate", {"metric": metric})["totals"]
        assert int(total[figure]) == expected[metric]
    counts = installation.python(
        "from sync.models import Run; from tests.faults.invariants import assert_settled\n"
        "assert_settled(); runs = list(Run.objects.all())\n"
        "print(len(runs), sum(run.rows_read for run in runs), sum(run.rows_added for run in runs))"
    )
    assert counts == f"{len(items)} {expected['count']} {expected['count']}"
