from datetime import datetime

from django.db import models
from django.utils import timezone

from finance.minor_field import MinorField
from finance.models.connections import Connection
from finance.source_rows import last_digits
from household.fields import KeyField
from household.models import Person


class Origin(models.TextChoices):
    PLUGGY = "pluggy", "Pluggy"
    FILE = "file", "Arquivo"
    MANUAL = "manual", "Manual"


class AccountType(models.TextChoices):
    BANK = "BANK", "Conta"
    CREDIT = "CREDIT", "Cartão de crédito"


class Account(models.Model):
    id = KeyField(primary_key=True)
    origin = models.CharField("origem", max_length=10, choices=Origin, default=Origin.PLUGGY)
    connection = models.ForeignKey(
        Connection, models.PROTECT, null=True, related_name="accounts", verbose_name="conexão"
    )
    # An imported account belongs to whoever owns its connection.
    local_owner = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+", verbose_name="titular")
    created_at = models.DateTimeField(default=timezone.now)

    type = models.CharField("tipo", max_length=10, choices=AccountType)
    subtype = models.CharField(max_length=40, blank=True)
    name = models.CharField("nome", max_length=200)
    number = models.CharField("número", max_length=60, blank=True)
    bank_code = models.CharField("banco", max_length=3, blank=True)  # COMPE
    currency = models.CharField("moeda", max_length=10)
    holder_name = models.CharField("nome no banco", max_length=200, blank=True)
    holder_document = models.CharField("documento no banco", max_length=20, blank=True)
    details = models.JSONField(default=dict)  # a contracts.AccountDetails

    balance_minor = MinorField("saldo", null=True)  # from the holder's side: a card's debt is negative
    balance_observed_at = models.DateTimeField("saldo lido em", null=True)
    rows_read_at = models.DateTimeField("lançamentos lidos em", null=True)
    # The start of the first read since the last complete and healthy one: rows found missing may have gone by then.
    unreconciled_since = models.DateTimeField(null=True)
    absent = models.BooleanField("ausente na última leitura", default=False)
    closed = models.BooleanField("encerrada", default=False)
    rows_version = models.BigIntegerField(default=0)  # the revision at which its rows last changed

    class Meta:
        db_table = "accounts"
        ordering = ["created_at", "id"]
        verbose_name = "conta"
        constraints = [
            models.CheckConstraint(
                condition=models.Q(origin=Origin.PLUGGY, connection__isnull=False, local_owner=None)
                | (~models.Q(origin=Origin.PLUGGY) & models.Q(connection=None, local_owner__isnull=False)),
                name="account_has_one_owner",
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def person_id(self) -> str:
        return self.connection.ownership.person_id if self.connection else str(self.local_owner_id)

    @property
    def balance_as_of(self) -> datetime | None:
        """A balance is only as fresh as Pluggy's own last read of the bank."""
        bank_read_at = self.connection.bank_updated_at if self.connection else None
        return self.balance_observed_at and min(self.balance_observed_at, bank_read_at or self.balance_observed_at)

    @property
    def last_digits(self) -> str:
        return last_digits(self.number)
