"""The two kinds of database transaction: a writer's, and a reader's snapshot."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

from household.operations.models import Revision

WAIT_SECONDS = 20
# A machine that vanishes in mid-write loses the lock after this long.
ABANDONED_SECONDS = 120

_ADVISORY_LOCK = zlib.crc32(b"caderninho.write_lock")


@contextmanager
def write_lock() -> Iterator[int]:
    """A transaction that has locked and advanced the revision, which it yields. Writers take turns here."""
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(f"UPDATE {Revision._meta.db_table} SET number = number + 1 {_in_turn()} RETURNING number")
        yield cursor.fetchall()[0][0]


@contextmanager
def snapshot() -> Iterator[None]:
    """Several queries see one state of the database, and block no writer."""
    if connection.in_atomic_block:
        yield
    elif connection.vendor == "sqlite":
        with _deferred_begin(), transaction.atomic():
            yield
    else:
        with transaction.atomic():
            with connection.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield


def _in_turn() -> str:
    """PostgreSQL grants an advisory lock in order of arrival, unlike a row's. On SQLite our backend keeps the line."""
    if connection.vendor == "sqlite":
        return ""
    return f"""FROM (SELECT
        set_config('lock_timeout', '{WAIT_SECONDS}s', true),
        set_config('idle_in_transaction_session_timeout', '{ABANDONED_SECONDS}s', true),
        pg_advisory_xact_lock({_ADVISORY_LOCK})
    ) AS turn"""


@contextmanager
def _deferred_begin() -> Iterator[None]:
    """SQLite's transactions are IMMEDIATE by our settings, which would take the write lock."""
    connection.ensure_connection()
    mode = connection.transaction_mode  # type: ignore[attr-defined]
    connection.transaction_mode = "DEFERRED"  # type: ignore[attr-defined]
    try:
        yield
    finally:
        connection.transaction_mode = mode  # type: ignore[attr-defined]
