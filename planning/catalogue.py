"""The modules that define this app's operations."""

from planning.entries import edits, listing, splits
from planning.reports import overview, spending

__all__ = ["edits", "listing", "overview", "spending", "splits"]
