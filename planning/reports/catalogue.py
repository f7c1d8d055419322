"""The modules that define this package's operations."""

from planning.reports import overview, spending

__all__ = ["overview", "spending"]
