from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand

from caderninho import address, supervisor


class Command(BaseCommand):
    help = "Põe o Caderninho no ar: páginas, API, MCP e importações diárias."

    def add_arguments(self, parser: ArgumentParser) -> None:
        address.add_arguments(parser)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        supervisor.serve(host, port, on_ready=self._announce)

    def _announce(self) -> None:
        self.stdout.write(f"Caderninho no ar em {settings.PUBLIC_URL} (Ctrl+C encerra).")
