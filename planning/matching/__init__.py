"""Matching: source rows in, links out. Plain values only, in a fixed order, and nothing depends on today."""
