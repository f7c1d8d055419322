"""The modules that define this app's operations."""

from planning.ledger import expenses, groups, lines, listing, posting, rounds, suggestions

__all__ = ["expenses", "groups", "lines", "listing", "posting", "rounds", "suggestions"]
