from typing import Any


def oauth_settings(public_url: str) -> dict[str, Any]:
    return {"OIDC_ISS_ENDPOINT": public_url}
