from django.db import models

from household.fields import KeyField
from household.operations.models import Revised


class ClosedMonth(Revised):
    """A month's totals as they were when a person closed it. Closing locks nothing."""

    month = KeyField(primary_key=True, max_length=7)  # YYYY-MM
    closed_at = models.DateTimeField()
    totals = models.JSONField()  # [currency, "spending" or "income", category, minor units as text]

    class Meta:
        db_table = "planning_closed_months"
        verbose_name = "fechamento do mês"
