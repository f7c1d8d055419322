"""The ledger's arithmetic and texts, as plain Python."""
