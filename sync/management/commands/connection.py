from argparse import ArgumentParser
from typing import Any

from household.commands import OperatorCommand
from household.models import DEFAULT_PROFILE
from household.operations.callers import OPERATOR
from sync.connections import add_connections


class Command(OperatorCommand):
    help = "Checks Pluggy items and registers them as bank connections. It imports nothing: run `sync` for that."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("action", choices=["add"])
        parser.add_argument("item_ids", nargs="+", metavar="ITEM_ID")
        parser.add_argument("--person", help="the owner's id (default: the profile's)")
        parser.add_argument("--profile", default=DEFAULT_PROFILE, help="the Pluggy profile's id")

    def handle(self, *args: Any, item_ids: list[str], person: str | None, profile: str, **options: Any) -> None:
        added = add_connections(OPERATOR, {"item_ids": item_ids, "person_id": person, "profile_id": profile})
        for connection_id in added.connection_ids:
            self.stdout.write(connection_id)
