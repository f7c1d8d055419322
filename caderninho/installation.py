"""Brings the database up to date before any command uses it."""

import pkgutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.recorder import MigrationRecorder

from caderninho.data_folder import DataFolder
from caderninho.startup_error import StartupError
from household import setup_link
from household.operations.refusals import Refusal
from sync.pluggy.credentials import check_environment

_ADVISORY_LOCK = zlib.crc32(b"caderninho.installation")


def prepare() -> None:
    with _alone():
        _migrate()
        _create_administrator()
    try:
        check_environment()
    except Refusal as refusal:
        raise StartupError(refusal.message) from None


@contextmanager
def _alone() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with DataFolder(settings.DATA_DIR).locked():
            _connect(f"CADERNINHO_DATA_DIR: não foi possível abrir o banco de dados em {settings.DATA_DIR}.")
            yield
    else:
        _connect("DATABASE_URL: não foi possível conectar ao PostgreSQL. Confira servidor, banco, usuário e senha.")
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [_ADVISORY_LOCK])
            try:
                yield
            finally:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [_ADVISORY_LOCK])


def _connect(problem: str) -> None:
    try:
        connection.ensure_connection()
    except DatabaseError:
        raise StartupError(problem) from None


def _migrate() -> None:
    """Compares names only: loading every migration to plan them would slow each command down."""
    shipped = sorted(
        (app.label, module.name)
        for app in apps.get_app_configs()
        for module in pkgutil.iter_modules([str(Path(app.path, "migrations"))])
    )
    # Recorded last, so that a start which was killed before it wrote the initial rows is finished by the next.
    finished = ("installation", f"finished_{zlib.crc32(repr(shipped).encode()):08x}")
    recorder = MigrationRecorder(connection)
    if not {*shipped, finished} <= recorder.applied_migrations().keys():
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        recorder.record_applied(*finished)


def _create_administrator() -> None:
    if not settings.ADMIN_PASSWORD or not setup_link.is_needed():
        return
    if User.objects.filter(username="admin").exists():
        raise StartupError("ADMIN_PASSWORD: o login admin já existe e não é administrador. Remova a variável.")
    User.objects.create_superuser("admin", password=settings.ADMIN_PASSWORD)
