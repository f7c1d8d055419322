"""Stores source rows. Callers hold the write lock, and pass the revision that it gave them."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from hashlib import blake2b
from typing import Any, NamedTuple

from django.db.models import QuerySet
from pydantic_core import to_json

from finance.bulk import fetch, upsert
from finance.minor_field import from_column
from finance.models import Account, DirtyMark, Origin, Transaction
from finance.source_rows import SourceRow

_STORED = (*SourceRow._fields, "magnitude", "digest", "origin", "first_seen_at", "missing_since")


class Published(NamedTuple):
    added: int
    updated: int


# A row's columns from `id` to `digest`.
StorableRow = tuple[Any, ...]


def storable(account: Account, rows: Iterable[SourceRow]) -> list[StorableRow]:
    """All the work that needs no lock."""
    found = []
    for row in rows:
        plain, details = row[:-1], to_json(row.identification)
        digest = int.from_bytes(blake2b(to_json(plain) + details, digest_size=8).digest(), signed=True)
        magnitude = abs(row.booked(account.currency)[0] or 0)
        found.append((*plain, details.decode() if row.identification else None, magnitude, digest))
    return found


def publish_rows(
    account: Account, rows: Sequence[StorableRow], origin: Origin, seen_at: datetime, revision: int
) -> Published:
    """A known id is updated, a new one added, and an identical row not written."""
    known = Transaction.objects.filter(id__in={row[0] for row in rows})
    stored = {old[0]: old for old in fetch(known, "id", "digest", "missing_since", "magnitude", "account")}
    to_write, magnitudes, accounts = [], set(), {account.id}
    added = 0
    for row in rows:
        key, (magnitude, digest) = row[0], row[-2:]
        if key in stored:
            _, old_digest, missing_since, old_magnitude, old_account = stored[key]
            if old_digest == digest and not missing_since:
                continue
            magnitudes.add(from_column(old_magnitude))
            accounts.add(old_account)
        else:
            added += 1
        magnitudes.add(magnitude)
        to_write.append((*row, origin, seen_at, None))
    if to_write:
        upsert(Transaction, _STORED, to_write, keep=["first_seen_at"])
        mark_dirty(magnitudes)
        Account.objects.filter(id__in=accounts).update(rows_version=revision)
    return Published(added, len(to_write) - added)


def manual_record(row: SourceRow, seen_at: datetime) -> Transaction:
    """Unsaved: a typed row is created through the audit trail, to be undoable. No import ever compares its digest."""
    stored = {"magnitude": abs(row.amount_minor or 0), "digest": 0, "first_seen_at": seen_at}
    return Transaction(**row._asdict(), origin=Origin.MANUAL, **stored)


def mark_dirty(magnitudes: Iterable[int | None]) -> None:
    upsert(DirtyMark, ["magnitude"], [(abs(magnitude or 0),) for magnitude in set(magnitudes)])


def mark_rows_dirty(rows: QuerySet[Transaction]) -> None:
    mark_dirty(from_column(magnitude) for (magnitude,) in fetch(rows.distinct(), "magnitude"))
