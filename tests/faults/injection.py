"""Ways to fail a piece of work at one of its SQL statements, and to put the database back for the next try."""

import os
import signal
import sqlite3
from contextlib import ExitStack, closing, contextmanager, suppress
from unittest.mock import patch

import psycopg
from django.db import connection, connections

from household.operations import transactions
from household.operations.outages import outage_behind
from household.operations.refusals import Refusal

WRITES = ("INSERT", "UPDATE", "DELETE", "COMMIT")
PATIENCE_SECONDS = 0.02


class Bug(Exception):
    pass


@contextmanager
def before_each_statement(hook):
    """Commits too. Never a rollback, which is how a failure is cleaned up."""

    def before_execute(execute, sql, *rest):
        if "SAVEPOINT" not in sql:
            with connection.wrap_database_errors:
                hook(sql)
        return execute(sql, *rest)

    def before_commit(commit=connection._commit):
        with connection.wrap_database_errors:
            hook("COMMIT")
        commit()

    with connection.execute_wrapper(before_execute), patch.object(connections["default"], "_commit", before_commit):
        yield


@contextmanager
def locked_by_another():
    """Gives a function that takes the write lock. Our writers give up waiting almost at once."""
    options = {"timeout": PATIENCE_SECONDS} if connection.vendor == "sqlite" else {}
    other = connection.get_new_connection(connection.get_connection_params())
    lock = "BEGIN IMMEDIATE" if options else f"SELECT pg_advisory_xact_lock({transactions._ADVISORY_LOCK})"
    with (
        closing(other),
        patch.dict(connection.settings_dict["OPTIONS"], options),
        patch.object(transactions, "WAIT_SECONDS", PATIENCE_SECONDS),
    ):
        yield lambda: other.execute(lock)
        other.rollback()


def no_space():
    if connection.vendor != "sqlite":
        return psycopg.errors.DiskFull()
    error = sqlite3.OperationalError("database or disk is full")
    error.sqlite_errorcode = sqlite3.SQLITE_FULL
    return error


class Fault:
    """Strikes at the statement of that number, among those where it can."""

    def __init__(self, number):
        self.number, self.seen = number, 0

    def run(self, work):
        with before_each_statement(self._count):
            work()

    def _count(self, sql):
        if self.can_strike(sql):
            self.seen += 1
            if self.seen >= self.number:
                self.strike(first=self.seen == self.number)

    def can_strike(self, sql):
        return True


class Exceptional(Fault):
    def run(self, work):
        with suppress(Bug, Refusal):
            super().run(work)

    def can_strike(self, sql):
        """A commit can only fail with a database's error, as in `Full`. Django rolls back after no other."""
        return sql != "COMMIT"

    def strike(self, first):
        if first:
            raise Bug


class Killed(Fault):
    def run(self, work):
        if self.number == float("inf"):
            return super().run(work)
        connections.close_all()
        if not (child := os.fork()):
            try:
                super().run(work)
            finally:
                os._exit(0)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
        return None

    def strike(self, first):
        os.kill(os.getpid(), signal.SIGKILL)


@contextmanager
def told_as(code):
    """Whatever comes out must be something that every door can word as that outage."""
    try:
        yield
    except Exception as error:
        if getattr(outage_behind(error), "code", None) != code:
            raise


class Locked(Fault):
    """Another connection takes the write lock, and keeps it."""

    def run(self, work):
        with locked_by_another() as self._lock, told_as("DATABASE_BUSY"):
            super().run(work)

    def can_strike(self, sql):
        return sql.startswith("BEGIN IMMEDIATE") or "pg_advisory_xact_lock" in sql

    def strike(self, first):
        if first:
            self._lock()


class Full(Fault):
    """Every write fails from there on."""

    def run(self, work):
        with told_as("DISK_FULL"):
            super().run(work)

    def can_strike(self, sql):
        return sql.startswith(WRITES)

    def strike(self, first):
        raise no_space()


@contextmanager
def room_for(pages):
    """SQLite itself runs out of space, which may also end the transaction behind Django's back."""
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        cursor.execute(f"PRAGMA max_page_count = {page_count() + pages}")
    try:
        yield
    finally:
        connection.close()


def page_count():
    with connection.cursor() as cursor:
        return cursor.execute("PRAGMA page_count").fetchone()[0]


@contextmanager
def restorable():
    """Gives a function that brings every table back to this moment."""
    with ExitStack() as stack:
        if connection.vendor == "sqlite":
            copy = stack.enter_context(closing(sqlite3.connect(":memory:")))
            connection.connection.backup(copy)
            yield lambda: (connection.ensure_connection(), copy.backup(connection.connection))
            return
        tables = connection.introspection.table_names()
        _run("CREATE SCHEMA kept", *(f"CREATE TABLE kept.{table} AS TABLE {table}" for table in tables))
        stack.callback(_run, "DROP SCHEMA kept CASCADE")
        refills = [f"DELETE FROM {table}; INSERT INTO {table} TABLE kept.{table}" for table in tables]
        yield lambda: _run("SET LOCAL session_replication_role = replica", *refills)  # without triggers


def _run(*statements):
    with connection.cursor() as cursor:
        cursor.execute(";".join(statements))
