"""Each package keeps its own models; Django finds them here."""

from planning.alerts import models as alerts
from planning.budgets import models as budgets
from planning.cards import models as cards
from planning.categories import models as categories
from planning.entries import decisions
from planning.entries import models as entries
from planning.forecast import models as forecast
from planning.goals import models as goals
from planning.reports import models as reports
from planning.review import models as review
from planning.rules import models as rules
from planning.spaces import models as spaces
from planning.trail import models as trail
from planning.wealth import models as wealth

__all__ = [
    "alerts",
    "budgets",
    "cards",
    "categories",
    "decisions",
    "entries",
    "forecast",
    "goals",
    "reports",
    "review",
    "rules",
    "spaces",
    "trail",
    "wealth",
]
