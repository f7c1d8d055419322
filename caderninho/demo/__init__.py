"""A fictional household, behind a Pluggy simulator of our own."""
