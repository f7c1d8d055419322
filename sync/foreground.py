"""Runs imports in the foreground, to their end."""

from collections.abc import Iterable
from contextlib import suppress
from multiprocessing import get_context, parent_process
from time import sleep, time

from django.db import connection

from household.operations.callers import OPERATOR
from planning.entries.refresh import catch_up
from sync.admission import Admission, caderninho_sync, force_sync
from sync.workflow import Stop, advance

# After losing a step to another worker, leave the run to it for a moment instead of reading each page twice.
GIVE_WAY_SECONDS = 1


def import_now(force: bool = False, with_helper: bool = False) -> list[Admission]:
    """Admits every connection that it can, joins the active runs, and returns when the household view has them all."""
    admissions = (force_sync if force else caderninho_sync)(OPERATOR).connections
    run_ids = [str(admission.import_id) for admission in admissions if admission.outcome in ("admitted", "running")]
    if with_helper and len(run_ids) > 1:
        _share_runs(run_ids)
    finish_runs(run_ids)
    catch_up()
    return admissions


def finish_runs(run_ids: Iterable[str]) -> None:
    due = dict.fromkeys(run_ids, 0.0)
    parent = parent_process()
    while due and (parent is None or parent.is_alive()):  # a helper does not outlive a command that was killed
        run_id = min(due, key=due.__getitem__)
        sleep(max(0, due[run_id] - time()))
        outcome = advance(run_id)
        if outcome is Stop.ENDED:
            del due[run_id]
        elif outcome:
            due[run_id] = time() + (GIVE_WAY_SECONDS if outcome is Stop.OVERTAKEN else outcome)


def _share_runs(run_ids: list[str]) -> None:
    """Like the cluster's two workers: one process reads a page while the other publishes its own."""
    connection.close()  # a child must not share it
    helper = get_context("fork").Process(target=_help, args=(run_ids[1::2],), daemon=True)
    helper.start()
    finish_runs(run_ids[::2])
    helper.join()


def _help(run_ids: list[str]) -> None:
    with suppress(Exception, KeyboardInterrupt):  # the command takes over what is left, and reports its own failure
        finish_runs(run_ids)
