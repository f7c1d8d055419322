"""A run on the cluster."""

import time
from uuid import UUID

from household.queue import enqueue
from sync.workflow import Stop, advance

# A task takes steps for this long and then queues its sequel, so that runs share the workers and a drain is quick.
TURN_SECONDS = 3


def dispatch(run_id: UUID | str, delay: float = 0) -> None:
    enqueue(f"{__name__}.{continue_run.__name__}", str(run_id), delay=delay)


def continue_run(run_id: str) -> None:
    deadline = time.monotonic() + TURN_SECONDS
    while (outcome := advance(run_id)) == 0 and time.monotonic() < deadline:
        pass
    if not isinstance(outcome, Stop):
        dispatch(run_id, delay=outcome)
