"""The real server and its cluster, stopped at the worst moment."""

import sqlite3
from contextlib import closing

from tests.planning.alerts.receivers import Http, receiving
from tests.running import wait_until

SET_UP = """
from household.operations.callers import OPERATOR
from household.operations.registry import OPERATIONS
from household.queue import enqueue
from planning import catalogue
def run(name, /, **data): return OPERATIONS[name](OPERATOR, data)
run("add_alert_destination", name="Celular", address={{"channel": "ntfy", "server": "{url}", "topic": "casa"}})
run("save_account", name="Carteira", opening_minor=50000)
run("add_transactions", transactions=[{{"account_id": "Carteira", "amount_minor": -9000}}])
run("save_budget", limits=[{{"limit_minor": 10000}}])
enqueue("planning.alerts.checks.watch")
"""
LOWER_THE_LIMIT = """
from household.operations.callers import OPERATOR
from planning.alerts.checks import watch
from planning.budgets.saving import save_budget
save_budget(OPERATOR, {"limits": [{"limit_minor": 5000}]})
watch()
"""


def test_an_alert_arrives_once_when_the_worker_dies_between_sending_and_recording(installation):
    def sql(query):
        (database,) = installation.data.glob("*.sqlite3")
        with closing(sqlite3.connect(database, timeout=30)) as db, db:
            return [row[0] for row in db.execute(query)]

    def states():
        return sql("SELECT state FROM planning_alert_deliveries ORDER BY id")

    with receiving(Http) as ntfy:
        installation.python(SET_UP.format(url=ntfy.url))
        ntfy.answering.clear()
        installation.serve()
        wait_until(lambda: ntfy.received)
        installation.server.kill()
        wait_until(lambda: installation.health() is None)
        # The first has arrived, unrecorded, and its task is still queued. The second is found while nothing runs.
        installation.python(LOWER_THE_LIMIT)
        assert states() == ["sending", "waiting"]
        ntfy.answering.set()
        installation.serve()
        wait_until(lambda: states() == ["sending", "sent"] and not sql("SELECT id FROM django_q_ormq"))
        sql("UPDATE planning_alert_deliveries SET at = '2020-01-01 00:00:00'")
        installation.python("from planning.alerts.checks import watch; watch()")
        assert states() == ["unconfirmed", "sent"]
        assert [message["title"] for message in ntfy.received] == [
            "O orçamento do mês chegou a 90% do limite",
            "O orçamento do mês passou do limite",
        ]
    assert ntfy.url not in installation.stderr.read_text()
