"""The modules that define this package's operations."""

from planning.categories import listing, removal, saving

__all__ = ["listing", "removal", "saving"]
