"""The modules that define this package's operations."""

from planning.budgets import report, saving

__all__ = ["report", "saving"]
