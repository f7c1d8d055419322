"""The modules that define this app's operations."""
