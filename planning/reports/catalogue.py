"""The modules that define this package's operations."""

from planning.reports import ceilings, comparison, dashboard, drawing, overview, spending, year

__all__ = ["ceilings", "comparison", "dashboard", "drawing", "overview", "spending", "year"]
