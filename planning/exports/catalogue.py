"""The modules that define this package's operations."""

from planning.exports import budgets, cards, forecast, ofx, reports, transactions, wealth

__all__ = ["budgets", "cards", "forecast", "ofx", "reports", "transactions", "wealth"]
