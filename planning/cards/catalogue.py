"""The modules that define this package's operations."""

from planning.cards import commitments, installments, listing, plan_edits, terms

__all__ = ["commitments", "installments", "listing", "plan_edits", "terms"]
