"""The call log. Calls wait in memory and another thread writes them, so that a read never takes the write lock."""

import logging
import threading
from datetime import timedelta
from functools import partial
from typing import Any

from django.db import DatabaseError, connection, transaction
from django.utils import timezone

from household.operations.callers import Caller
from mcp_bridge.models import Call

logger = logging.getLogger(__name__)

RETENTION = timedelta(days=30)
DELAY_SECONDS = 1.0

_lock = threading.Lock()
_waiting: list[dict[str, Any]] = []


def record(caller: Caller, **outcome: str | int) -> None:
    # At once, unless a transaction is open: the other thread could not see its grant, nor get the lock.
    transaction.on_commit(partial(_hold, dict(outcome, grant_id=caller.grant, door=caller.door, at=timezone.now())))


def flush() -> None:
    with _lock:
        batch = _waiting.copy()
        _waiting.clear()
    try:
        Call.objects.bulk_create([Call(**fields) for fields in batch])
    except DatabaseError:
        logger.exception("call_log.lost")


def _hold(fields: dict[str, Any]) -> None:
    with _lock:
        _waiting.append(fields)
        if len(_waiting) == 1:
            timer = threading.Timer(DELAY_SECONDS, _flush_and_disconnect)
            timer.daemon = False  # so that a server that is stopping waits for it
            timer.start()


def _flush_and_disconnect() -> None:
    try:
        flush()
    finally:
        connection.close()
