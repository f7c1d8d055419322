"""The modules that define this app's operations."""

from finance import accounts, source_queries, status

__all__ = ["accounts", "source_queries", "status"]
