"""The modules that define this package's operations."""

from planning.spaces import directory, spaces

__all__ = ["directory", "spaces"]
