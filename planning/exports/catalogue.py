"""The modules that define this package's operations."""

from planning.exports import cards, forecast, ofx, reports, transactions, wealth

__all__ = ["cards", "forecast", "ofx", "reports", "transactions", "wealth"]
