from django.urls import include, path

PACKAGES = (
    "accounts",
    "alerts",
    "budgets",
    "cards",
    "categories",
    "entries",
    "forecast",
    "goals",
    "reports",
    "review",
    "rules",
    "spaces",
    "trail",
    "wealth",
)

urlpatterns = [path("", include(f"planning.{package}.urls")) for package in PACKAGES]
