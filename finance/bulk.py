"""Writing many rows at once, at about twice the speed of `bulk_create`."""

from collections.abc import Callable, Collection, Sequence
from functools import cache, partial
from typing import Any

from django.db import connection, models
from pydantic_core import to_json

from finance.minor_field import MinorField, to_column


def upsert(
    model: type[models.Model], names: Sequence[str], rows: Sequence[Sequence[Any]], keep: Collection[str] = ()
) -> None:
    """Inserts those tuples, whose first value is the primary key. A known key is updated, but for the `keep` fields."""
    if not rows:
        return
    fields: list[Any] = [model._meta.get_field(name) for name in names]
    key, *others = columns = [connection.ops.quote_name(field.column) for field in fields]
    updates = [
        f"{column} = excluded.{column}" for name, column in zip(names[1:], others, strict=True) if name not in keep
    ]
    sql = (
        f"INSERT INTO {model._meta.db_table} ({', '.join(columns)}) VALUES ({', '.join(['%s'] * len(columns))}) "
        f"ON CONFLICT ({key}) DO " + (f"UPDATE SET {', '.join(updates)}" if updates else "NOTHING")
    )
    by_column = zip(map(_adapter, fields), zip(*rows, strict=True), strict=True)
    adapted = (map(adapt, values) if adapt else values for adapt, values in by_column)
    with connection.cursor() as cursor:
        cursor.executemany(sql, list(zip(*adapted, strict=True)))


def _adapter(field: Any) -> Callable[[Any], Any] | None:
    if isinstance(field, MinorField):
        return partial(to_column, vendor=connection.vendor)
    if isinstance(field, models.JSONField):
        return lambda value: None if value is None else to_json(value).decode()
    if isinstance(field, models.DateField):  # a DateTimeField is one too
        return cache(partial(field.get_db_prep_value, connection=connection))
    return None
