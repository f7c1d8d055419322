"""Leaving with the data: every table in one archive, and the pages that hand files over."""
