"""The modules that define this app's operations."""

from household import people

__all__ = ["people"]
