"""The modules that define this app's operations."""

from finance import accounts, balances, source_queries, status

__all__ = ["accounts", "balances", "source_queries", "status"]
