"""The modules that define this app's operations."""

from planning import deletion
from planning.accounts import catalogue as accounts
from planning.alerts import catalogue as alerts
from planning.budgets import catalogue as budgets
from planning.cards import catalogue as cards
from planning.categories import catalogue as categories
from planning.entries import catalogue as entries
from planning.exports import catalogue as exports
from planning.forecast import catalogue as forecast
from planning.goals import catalogue as goals
from planning.reports import catalogue as reports
from planning.review import catalogue as review
from planning.rules import catalogue as rules
from planning.spaces import catalogue as spaces
from planning.trail import catalogue as trail
from planning.wealth import catalogue as wealth

__all__ = [
    "accounts",
    "alerts",
    "budgets",
    "cards",
    "categories",
    "deletion",
    "entries",
    "exports",
    "forecast",
    "goals",
    "reports",
    "review",
    "rules",
    "spaces",
    "trail",
    "wealth",
]
