"""What a client reads to find its way from a 401 to a token (RFC 9728 and RFC 8414)."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.urls import reverse
from django.views.decorators.http import require_safe

from household.operations.callers import Scope
from mcp_bridge.addresses import origin

SCOPES = [Scope.READ, Scope.WRITE]
GRANT_TYPES = ["authorization_code", "refresh_token"]
AUTH_METHODS = ["none", "client_secret_basic", "client_secret_post"]


@login_not_required
@require_safe
def protected_resource(request: HttpRequest, path: str = "") -> JsonResponse:
    return JsonResponse(
        {
            "resource": origin(request) + path,
            "resource_name": "Caderninho",
            "authorization_servers": [origin(request)],
            "scopes_supported": SCOPES,
            "bearer_methods_supported": ["header"],
        }
    )


@login_not_required
@require_safe
def authorization_server(request: HttpRequest) -> JsonResponse:
    issuer = origin(request)
    return JsonResponse(
        {
            "issuer": issuer,
            "authorization_endpoint": issuer + reverse("oauth_authorize"),
            "token_endpoint": issuer + reverse("oauth_token"),
            "registration_endpoint": issuer + reverse("oauth_register"),
            "revocation_endpoint": issuer + reverse("oauth_revoke"),
            "scopes_supported": SCOPES,
            "response_types_supported": ["code"],
            "grant_types_supported": GRANT_TYPES,
            "code_challenge_methods_supported": ["S256"],
            "token_endpoint_auth_methods_supported": AUTH_METHODS,
            "revocation_endpoint_auth_methods_supported": AUTH_METHODS,
            "authorization_response_iss_parameter_supported": True,
        }
    )
