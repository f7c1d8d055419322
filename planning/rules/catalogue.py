"""The modules that define this package's operations."""

from planning.rules import operations

__all__ = ["operations"]
