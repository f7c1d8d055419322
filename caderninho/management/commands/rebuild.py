from typing import Any

from django.core.management.base import BaseCommand

from planning.entries.refresh import rebuild


class Command(BaseCommand):
    help = "Derives the household view again from the source rows and the decisions, which it leaves as they are."

    def handle(self, *args: Any, **options: Any) -> None:
        rebuild()
        self.stdout.write("A visão da casa foi refeita.")
