"""The modules that define this app's operations."""

from planning.invoices import (
    ai,
    companies,
    exports,
    listing,
    originals,
    products,
    resolution,
    review,
    suggestions,
    tasks,
    uploads,
)

__all__ = [
    "ai",
    "companies",
    "exports",
    "listing",
    "originals",
    "products",
    "resolution",
    "review",
    "suggestions",
    "tasks",
    "uploads",
]
