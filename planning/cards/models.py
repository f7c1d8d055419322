"""What people said about cards and bills. A row's bill and a plan's end are edits, so that they follow the event."""

from django.db import models

from finance.minor_field import MinorField
from finance.models import Account
from household.operations.models import Revised

BILL_EDIT, PLAN_EDIT = "bill", "plan_state"


class CardTerms(Revised):
    """Each of these outranks what the bank says, and what was learned from its bills."""

    account = models.OneToOneField(Account, models.PROTECT, primary_key=True, related_name="+")
    closing_day = models.SmallIntegerField(null=True)
    due_day = models.SmallIntegerField(null=True)
    limit_minor = MinorField(null=True)
    paid_from = models.ForeignKey(Account, models.PROTECT, null=True, related_name="+")

    class Meta:
        db_table = "planning_card_terms"
        verbose_name = "ajuste de cartão"


class BillMark(Revised):
    """It holds for the bill due nearest to that day, so it outlasts an estimate of the day."""

    account = models.ForeignKey(Account, models.PROTECT, related_name="+", db_index=False)
    due_date = models.DateField()
    paid = models.BooleanField()

    class Meta:
        db_table = "planning_bill_marks"
        verbose_name = "marcação de fatura"
        constraints = [models.UniqueConstraint(fields=["account", "due_date"], name="one_mark_per_bill")]
