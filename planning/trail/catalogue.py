"""The modules that define this package's operations."""

from planning.trail import activity, undo

__all__ = ["activity", "undo"]
