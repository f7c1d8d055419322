"""The modules that define this package's operations."""

from planning.alerts import destinations, inbox

__all__ = ["destinations", "inbox"]
