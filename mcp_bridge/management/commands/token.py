from typing import Any

from django.core.management.base import CommandParser

from household.commands import OperatorCommand
from household.operations.callers import OPERATOR
from mcp_bridge.grants import create_token, revoke_grant
from mcp_bridge.models import Grant


class Command(OperatorCommand):
    help = "Creates, lists and revokes bearer tokens for /mcp and the REST API."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser("create", help="print a new personal token, and nothing else")
        create.add_argument("name", help="what the token is for")
        create.add_argument("--scope", nargs="+", action="extend", choices=["read", "write"], help="default: read")
        create.add_argument("--user", help="the login that it acts as (default: the first administrator)")
        actions.add_parser("list", help="list the active tokens and assistants: id, login, scopes, name")
        actions.add_parser("revoke", help="end a token's or an assistant's access").add_argument("id")

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        if action == "create":
            writes = "write" in (options["scope"] or ())
            issued = create_token(OPERATOR, {"name": options["name"], "writes": writes, "username": options["user"]})
            self.stdout.write(issued.secret.get_secret_value())
        elif action == "revoke":
            revoke_grant(OPERATOR, {"id": options["id"]})
        else:
            for grant in Grant.objects.exclude(token=None).select_related("user"):
                self.stdout.write(f"{grant.id}\t{grant.user}\t{' '.join(grant.scopes)}\t{grant.name}")
