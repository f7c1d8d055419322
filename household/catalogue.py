"""The modules that define this app's operations."""

from household import logins, people, second_factor

__all__ = ["logins", "people", "second_factor"]
