"""The modules that define this package's operations."""

from planning.forecast import listing, recurrences, simulation, upcoming

__all__ = ["listing", "recurrences", "simulation", "upcoming"]
