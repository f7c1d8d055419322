"""The modules that define this package's operations."""

from planning.cards import installments, listing, plan_edits, terms

__all__ = ["installments", "listing", "plan_edits", "terms"]
