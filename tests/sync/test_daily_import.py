"""The daily schedule, on the real server and its django-q2 cluster."""

from datetime import UTC, datetime, time, timedelta

from caderninho.demo.simulator import Simulator
from finance.days import today
from tests.benchmarks import household
from tests.benchmarks.imports import database
from tests.running import wait_until


def test_the_daily_schedule_drives_an_import_to_its_end(installation):
    """It takes half a minute, because django-q2 looks at its schedules every 30 seconds."""
    items = household.generate(400, seed=1, today=today())
    with Simulator(items, page_size=25) as simulator, database(installation) as db:

        def next_run():
            (stored,) = db.execute("SELECT next_run FROM django_q_schedule WHERE name = 'daily import'").fetchone()
            return datetime.fromisoformat(stored).replace(tzinfo=UTC)

        def ended_runs():
            return db.execute("SELECT trigger, status FROM sync_history WHERE status != 'running'").fetchall()

        installation.environment |= household.environment(simulator)
        installation.serve()
        installation.run("connection", "add", *(item.id for item in items))  # after start-up, which would import
        assert db.execute("SELECT count(*) FROM sync_history").fetchone() == (0,)
        planned = next_run()
        assert planned.time() == time(9)

        due = f"{planned - timedelta(days=1):%Y-%m-%d %H:%M:%S}"
        db.execute("UPDATE django_q_schedule SET next_run = ? WHERE name = 'daily import'", [due])
        wait_until(lambda: len(ended_runs()) == len(items), seconds=120)

        assert ended_runs() == [("schedule", "succeeded")] * len(items)
        assert db.execute("SELECT count(*) FROM transactions").fetchone() == (400,)
        assert next_run() in (planned, planned + timedelta(days=1))  # the latter, if 09:00 passed meanwhile
        assert not [line for line in installation.logs() if line["level"] == "error"]
