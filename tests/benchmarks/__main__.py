"""Imports a generated household with the real command and cluster, then times calls to a real server."""

import argparse
import shutil
import statistics
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

from caderninho.demo.simulator import Simulator
from finance.days import today
from tests.benchmarks import household, imports
from tests.benchmarks.calls import CALLS, medians
from tests.benchmarks.client import Client
from tests.running import Installation


def main(argv=None):
    parser = argparse.ArgumentParser("python -m tests.benchmarks", description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000, help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=1, help="default: %(default)s")
    parser.add_argument("--repeats", type=int, default=15, help="of each call (default: %(default)s)")
    options = parser.parse_args(argv)
    if options.rows < household.FEWEST_ROWS or options.repeats < 1:
        parser.error(f"use at least {household.FEWEST_ROWS} rows and one repeat")

    items = household.generate(options.rows, options.seed, today())
    expected, item_ids = household.totals(items, today()), [item.id for item in items]
    with (
        Simulator(items) as simulator,
        fresh_installation(simulator) as by_command,
        fresh_installation(simulator) as by_cluster,
    ):
        del items
        print(f"{options.rows:,} rows in {len(item_ids)} connections, seed {options.seed}\n")
        print(line("Import", "seconds", "rows/s", "peak MB"))
        by_command.run("sync")  # migrates
        shutil.copytree(by_command.data, by_cluster.data)
        time_command(by_command, item_ids, options.rows, min(options.repeats, 5))
        with serving(by_command) as client:
            check_totals(client, expected)
        with serving(by_cluster) as client:
            by_cluster.run("connection", "add", *item_ids)  # after start-up, which would import by itself
            print(import_line("First import, cluster", options.rows, imports.through_cluster(by_cluster, client)))
            check_totals(client, expected)
            print("Count, debits and credits equal the input, by command and by cluster.\n")
            print(line(f"Call, median of {options.repeats} in ms", "MCP", "REST", "page"))
            for call in CALLS:
                print(line(call.label, *(f"{ms:.1f}" if ms else "-" for ms in medians(client, call, options.repeats))))


def time_command(installation, item_ids, rows, idle_runs):
    idle = [imports.cost_of(installation, "sync") for _ in range(idle_runs)]
    start_up = statistics.median(cost.seconds for cost in idle)
    print(line("Idle command (subtracted below)", f"{start_up:.2f}", "-", f"{idle[0].megabytes:.0f}"))
    installation.run("connection", "add", *item_ids)
    first = imports.cost_of(installation, "sync")
    print(import_line("First import, command", rows, first.seconds - start_up, first.megabytes))
    again, written = imports.reimport(installation)
    print(import_line(f"Re-import, command: {written:,} rows written", rows, again.seconds - start_up, again.megabytes))


def check_totals(client, expected):
    for metric, figure in expected.items():
        (total,) = client.tool("caderninho_aggregate", {"metric": metric})["totals"]
        found = int(total["count" if metric == "count" else "total_minor"])
        if found != figure:
            raise SystemExit(f"Wrong {metric}: the input has {figure}, Caderninho answers {found}.")


@contextmanager
def fresh_installation(simulator):
    with tempfile.TemporaryDirectory() as folder, closing(Installation(Path(folder))) as installation:
        installation.environment |= household.environment(simulator)
        yield installation


@contextmanager
def serving(installation):
    with closing(Client(installation.serve())) as client:
        yield client
    installation.server.terminate()
    installation.server.wait()


def import_line(label, rows, seconds, megabytes=None):
    speed = f"{rows / seconds:,.0f}" if seconds > 0 else "-"  # a tiny import is lost in start-up's noise
    return line(label, f"{seconds:.2f}", speed, f"{megabytes:.0f}" if megabytes else "-")


def line(label, *cells):
    return f"{label:<44}" + "".join(f"{cell:>10}" for cell in cells)


if __name__ == "__main__":
    main()
