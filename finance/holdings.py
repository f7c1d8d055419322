"""Stores what a connection holds besides transactions. Callers hold the write lock."""

from collections.abc import Mapping
from typing import Any

from django.db import models
from django.utils import timezone

from finance.banks import BANKS
from finance.models import Account, Bill, Connection
from finance.publication import mark_dirty

# Each record's fields, by its id.
Records = Mapping[str, dict[str, Any]]


def publish_accounts(connection: Connection, accounts: Records) -> None:
    """An account that is not listed, or a balance that is not given, stays as it was last read."""
    for key, fields in accounts.items():
        if fields["balance_minor"] is None:
            del fields["balance_minor"]
        else:
            fields["balance_observed_at"] = timezone.now()
        Account.objects.update_or_create(id=key, defaults=fields | {"connection": connection, "absent": False})
    connection.accounts.exclude(id__in=accounts).update(absent=True)
    if bank := next(filter(None, (BANKS.get(fields["bank_code"]) for fields in accounts.values())), None):
        Connection.objects.filter(id=connection.id, name="").update(name=bank)


def publish_bills(account: Account, bills: Records) -> None:
    stored = Bill.objects.in_bulk(list(bills))
    changed = {}
    for key, fields in bills.items():
        fields["account_id"] = account.id
        if key not in stored or any(getattr(stored[key], name) != value for name, value in fields.items()):
            changed[key] = fields
    publish_records(Bill, changed)
    versions = [*(stored[key] for key in changed if key in stored), *(Bill(**fields) for fields in changed.values())]
    mark_dirty(amount for bill in versions for amount in bill.amounts())


def publish_records(model: type[models.Model], records: Records) -> None:
    if records:
        model._default_manager.bulk_create(
            [model(pk=key, **fields) for key, fields in records.items()],
            update_conflicts=True,
            unique_fields=["id"],
            update_fields=list(next(iter(records.values()))),
        )
