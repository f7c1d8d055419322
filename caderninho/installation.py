"""Brings the database up to date before any command uses it."""

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor


def prepare() -> None:
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        call_command("migrate", verbosity=0)
    if settings.ADMIN_PASSWORD and not User.objects.filter(is_superuser=True).exists():
        User.objects.create_superuser("admin", password=settings.ADMIN_PASSWORD)
