"""The modules that define this package's operations."""

from planning.accounts import listing, manual_rows, settings

__all__ = ["listing", "manual_rows", "settings"]
