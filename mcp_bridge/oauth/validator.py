from typing import Any

from oauth2_provider.oauth2_validators import OAuth2Validator


class Validator(OAuth2Validator):  # type: ignore[misc]
    def validate_scopes(self, *args: Any, **kwargs: Any) -> bool:
        """The person picks the scopes, so a client may ask for anything, such as offline_access."""
        return True

    def _load_application(self, client_id: str | None, request: Any) -> Any:
        # PostgreSQL raises on a NUL instead of finding nothing.
        return super()._load_application(client_id, request) if client_id and client_id.isprintable() else None
