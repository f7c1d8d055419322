"""The `caderninho` command: Django's manage.py, on a data folder that is made ready first."""

import os
import sys

import django
from django.core.management import execute_from_command_line

# These work on the code or on the schema, so they must not migrate first.
WITHOUT_DATA = {"help", "--help", "-h", "version", "--version", "check", "makemigrations", "migrate", "showmigrations"}


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "caderninho.settings"
    command = sys.argv[1] if len(sys.argv) > 1 else "help"
    if command not in WITHOUT_DATA:
        django.setup()
        from caderninho.installation import prepare

        prepare()
    execute_from_command_line()
