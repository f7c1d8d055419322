"""The modules that define this app's operations."""

from sync import admission, connections, profiles, runs
from sync.statements import catalogue as statements

__all__ = ["admission", "connections", "profiles", "runs", "statements"]
