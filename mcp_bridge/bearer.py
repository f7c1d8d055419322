"""Turns a request's bearer token into a caller."""

from django.http import HttpRequest
from django.utils import timezone

from household.operations.callers import Caller, Door
from household.operations.refusals import Refusal
from mcp_bridge import addresses
from mcp_bridge.models import Grant, checksum


class Unauthenticated(Refusal):
    status = 401

    def __init__(self, request: HttpRequest, door: Door) -> None:
        super().__init__(
            "UNAUTHENTICATED",
            "Envie um token válido no cabeçalho “Authorization: Bearer”. Este falta, venceu ou foi revogado.",
        )
        metadata = f"{addresses.origin(request)}/.well-known/oauth-protected-resource{addresses.RESOURCE_PATHS[door]}"
        error = 'error="invalid_token", ' if "HTTP_AUTHORIZATION" in request.META else ""
        self.challenge = f'Bearer {error}resource_metadata="{metadata}"'


def authenticate(request: HttpRequest, door: Door) -> Caller:
    """Only a token that a grant points at counts, so one that nobody consented to opens nothing."""
    scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
    if scheme.lower() == "bearer":
        grants = Grant.objects.select_related("user", "token").filter(token__token_checksum=checksum(secret.strip()))
        for grant in grants.order_by():
            if grant.user.is_active and _opens(grant, request, door):
                return Caller(grant.user, door, frozenset(grant.scopes), grant=grant.id, agent=grant.name)
    raise Unauthenticated(request, door)


def _opens(grant: Grant, request: HttpRequest, door: Door) -> bool:
    token = grant.token
    if token is None or token.expires <= timezone.now():
        return False
    # To the toolkit, a token without an audience is good everywhere.
    return grant.personal or bool(token.resource and token.allows_audience(addresses.resource(request, door)))
