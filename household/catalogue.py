"""The modules that define this app's operations."""

from household import logins, people

__all__ = ["logins", "people"]
