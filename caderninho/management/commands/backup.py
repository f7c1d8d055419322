import os
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand

from caderninho.backups import shelf


class Command(BaseCommand):
    help = "Writes a verified archive of the database and the uploads, and prints its path. The server may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        where = parser.add_mutually_exclusive_group()
        where.add_argument("path", nargs="?", type=Path, help="a new file, or a folder; default: the data's backups/")
        where.add_argument("--daily", action="store_true", help="as the server does: at low priority, and to expire")

    def handle(self, *args: Any, path: Path | None, daily: bool, **options: Any) -> None:
        if daily:
            os.nice(10)
        self.stdout.write(str(shelf.back_up(shelf.Occasion.DAILY if daily else shelf.Occasion.MANUAL, path)))
