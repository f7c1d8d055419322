"""The modules that define this package's operations."""

from planning.entries import details, edits, listing, splits

__all__ = ["details", "edits", "listing", "splits"]
