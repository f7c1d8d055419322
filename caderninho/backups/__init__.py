"""Backups: one archive format for SQLite and PostgreSQL, so that restoring is also how to move between them."""
