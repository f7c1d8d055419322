"""The modules that define this app's operations."""

from planning.ledger import expenses, exports, groups, lines, listing, posting, rounds, suggestions, wording

__all__ = ["expenses", "exports", "groups", "lines", "listing", "posting", "rounds", "suggestions", "wording"]
