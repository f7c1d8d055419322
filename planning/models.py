"""Each package keeps its own models; Django finds them here."""

from planning.categories import models as categories
from planning.entries import decisions
from planning.entries import models as entries
from planning.rules import models as rules
from planning.spaces import models as spaces

__all__ = ["categories", "decisions", "entries", "rules", "spaces"]
