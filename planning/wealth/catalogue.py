"""The modules that define this package's operations."""

from planning.wealth import assets, investments, loan_edits, loan_report, net_worth

__all__ = ["assets", "investments", "loan_edits", "loan_report", "net_worth"]
