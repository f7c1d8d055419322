from typing import Any

DAY = 24 * 60 * 60


def oauth_settings(public_url: str) -> dict[str, Any]:
    return {
        "OIDC_ISS_ENDPOINT": public_url,
        "OAUTH2_VALIDATOR_CLASS": "mcp_bridge.oauth.validator.Validator",
        "DEFAULT_SCOPES": ["read"],
        "ACCESS_TOKEN_EXPIRE_SECONDS": 60 * 60,
        "REFRESH_TOKEN_EXPIRE_SECONDS": 90 * DAY,  # of idleness
        "REFRESH_TOKEN_REUSE_PROTECTION": True,
        "ALLOW_LOCALHOST_LOOPBACK": True,
        "CLEAR_EXPIRED_TOKENS_BATCH_SIZE": 500,
        "COMPLIANT_BCP_RFC9700_IMPLICIT_GRANT": True,
        "COMPLIANT_BCP_RFC9700_PASSWORD_GRANT": True,
        "COMPLIANT_BCP_RFC9700_PKCE_METHOD": True,
        "COMPLIANT_BCP_RFC9700_ACCESS_TOKEN_TRANSPORT": True,
        "COMPLIANT_BCP_RFC9700_AUTHZ_RESPONSE_ISS": True,
        "COMPLIANT_BCP_RFC9700_TOKEN_STORAGE": True,
    }
