"""The two kinds of database transaction: a writer's, and a reader's snapshot."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

from household.operations.models import Revision


@contextmanager
def write_lock() -> Iterator[int]:
    """A transaction that has locked and advanced the revision, which it yields. Writers take turns here."""
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(f"UPDATE {Revision._meta.db_table} SET number = number + 1 RETURNING number")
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
