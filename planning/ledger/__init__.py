"""Shared costs: groups, charges and settlements."""
