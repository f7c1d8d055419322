"""Who is calling an operation, through which door, and with what rights."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Self

from django.contrib.auth.models import User
from django.http import HttpRequest

from household.operations.models import AuditEntry


class Door(StrEnum):
    PAGE = "page"
    ADMIN = "admin"
    COMMAND = "command"
    REST = "rest"
    MCP = "mcp"


class Scope(StrEnum):
    READ = "read"
    WRITE = "write"
    # Credentials, logins, grants, forced imports: an assistant can be talked into anything, so no token gets this.
    MANAGE = "manage"


TOKEN_DOORS = frozenset({Door.REST, Door.MCP})


@dataclass(frozen=True, slots=True)
class Caller:
    user: User | None  # None is the operator at the command line
    door: Door
    scopes: frozenset[Scope] = frozenset(Scope)
    grant: str = ""  # the grant or personal token behind a token door
    agent: str = ""  # its name, as people know it
    written: list[AuditEntry] | None = field(default=None, compare=False)  # in this request, so a page can offer undo

    @classmethod
    def of(cls, request: HttpRequest, door: Door = Door.PAGE) -> Self:
        """The person logged in to a page or to the admin."""
        if isinstance(request.user, User):
            return cls(request.user, door, written=vars(request).setdefault("written", []))
        return cls(None, door, frozenset())

    @property
    def holds_token(self) -> bool:
        return self.door in TOKEN_DOORS

    def may(self, scope: Scope) -> bool:
        if scope not in self.scopes or (scope is Scope.MANAGE and self.holds_token):
            return False
        if self.user is None:
            return self.door is Door.COMMAND
        return self.user.is_active and self.user.is_superuser


OPERATOR = Caller(None, Door.COMMAND)
