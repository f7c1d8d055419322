"""Keeps the developer's own data folder, database and credentials away from the tests."""

PRODUCT_SETTINGS = (
    "CADERNINHO_",
    "PLUGGY_",
    "SENTRY_",
    "CLEF_",
    "CLOUDFLARE_",
    "GEMINI_",
    "ADMIN_PASSWORD",
    "DATABASE_URL",
)
# Nothing listens on the discard port, so a request that a test forgot to mock goes nowhere.
NOWHERE = "http://127.0.0.1:9"


def without_product_settings(environment):
    kept = {name: value for name, value in environment.items() if not name.startswith(PRODUCT_SETTINGS)}
    return kept | {"PLUGGY_API_URL": NOWHERE, "CLOUDFLARE_API_URL": NOWHERE, "GEMINI_API_URL": NOWHERE}
