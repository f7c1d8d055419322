import shutil
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand

from caderninho.startup_error import StartupError
from caderninho.takeout.everything import export_everything
from household.operations.callers import OPERATOR


class Command(BaseCommand):
    help = "Writes everything that the household has, less secrets, as a ZIP of JSON Lines, and prints its path."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", nargs="?", type=Path, default=Path(), help="a new file, or a folder; default: here")

    def handle(self, *args: Any, path: Path, **options: Any) -> None:
        try:
            download = export_everything(OPERATOR)
            path = path / download.name if path.is_dir() else path
            path.touch(exist_ok=False)
            try:
                with download.file as source, path.open("wb") as target:
                    shutil.copyfileobj(source, target)
            except BaseException:
                path.unlink()
                raise
        except FileExistsError:
            raise StartupError(f"{path} já existe. Escolha outro nome.") from None
        except OSError as error:
            raise StartupError(f"Não foi possível gravar {path}: {error.strerror}.") from None
        self.stdout.write(str(path))
