"""The modules that define this package's operations."""

from planning.review import month_end, queue, resolution

__all__ = ["month_end", "queue", "resolution"]
