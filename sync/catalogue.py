"""The modules that define this app's operations."""

from sync import admission, connections, profiles, runs

__all__ = ["admission", "connections", "profiles", "runs"]
