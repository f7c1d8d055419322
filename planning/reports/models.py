from django.db import models

from finance.minor_field import MinorField
from household.operations.models import Revised
from planning.spaces.models import Space


class RevenueCeiling(Revised):
    """How much a business may take in a year. A space without this record has the MEI's ceiling."""

    space = models.OneToOneField(Space, models.CASCADE, primary_key=True, related_name="+")
    yearly_minor = MinorField(null=True)  # null: it has none
    opened_on = models.DateField(null=True)

    class Meta:
        db_table = "planning_revenue_ceilings"
        verbose_name = "teto de faturamento"
