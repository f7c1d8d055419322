"""The modules that define this package's operations."""

from planning.spaces import spaces

__all__ = ["spaces"]
