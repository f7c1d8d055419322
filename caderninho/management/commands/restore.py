from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand

from caderninho.backups.archive import key_fingerprint, verified
from caderninho.backups.restoring import restore
from caderninho.startup_error import StartupError
from household.templatetags.workspace import moment


class Command(BaseCommand):
    help = "Puts a backup in place, on SQLite or PostgreSQL, whichever it came from. Stop the server first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        how = parser.add_mutually_exclusive_group()
        how.add_argument("--replace", action="store_true", help="over an existing database, which is kept aside")
        how.add_argument("--check", action="store_true", help="only verify the file")

    def handle(self, *args: Any, file: Path, replace: bool, check: bool, **options: Any) -> None:
        try:
            if check:
                with verified(file) as archive:
                    self.stdout.write(f"O backup de {moment(archive.manifest.created_at)} está íntegro.")
                return
            manifest, kept_folder, kept_schema = restore(file, replace=replace)
        except OSError as error:
            raise StartupError(f"Não foi possível restaurar {file}: {error.strerror}.") from None
        self.stdout.write(f"Backup de {moment(manifest.created_at)} restaurado.")
        if kept_schema:
            self.stdout.write(f"As tabelas anteriores estão no esquema {kept_schema}.")
        if kept_folder:
            self.stdout.write(f"Os arquivos anteriores estão em {kept_folder}.")
        if manifest.key_fingerprint != key_fingerprint():
            self.stdout.write(
                f"A chave de criptografia daqui é outra. Copie o encryption.key antigo para {settings.DATA_DIR}, "
                "ou veja com `caderninho doctor` que segredos informar de novo. Nenhum dado financeiro depende dela."
            )
