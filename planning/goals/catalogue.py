"""The modules that define this package's operations."""
