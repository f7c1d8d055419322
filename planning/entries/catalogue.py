"""The modules that define this package's operations."""

from planning.entries import edits, listing, splits

__all__ = ["edits", "listing", "splits"]
