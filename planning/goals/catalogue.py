"""The modules that define this package's operations."""

from planning.goals import contributions, progress, saving

__all__ = ["contributions", "progress", "saving"]
