"""Many rows at once, as plain tuples: about twice the speed of the ORM's own ways."""

from collections.abc import Callable, Collection, Sequence
from functools import cache, partial
from typing import Any

from django.core.exceptions import EmptyResultSet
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


def fetch(rows: models.QuerySet[Any], *names: str) -> list[Any]:
    """Those columns as the driver gives them: JSON is still text, and an amount still needs `from_column`."""
    try:
        sql, params = rows.values_list(*names).query.sql_with_params()
    except EmptyResultSet:
        return []
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return list(cursor.fetchall())


def delete(model: type[models.Model], keys: Collection[Any]) -> None:
    if keys:
        model._default_manager.filter(pk__in=keys).delete()


def _adapter(field: Any) -> Callable[[Any], Any] | None:
    if isinstance(field, MinorField):
        return partial(to_column, vendor=connection.vendor)
    if isinstance(field, models.JSONField):
        return lambda value: None if value is None else to_json(value).decode()
    if isinstance(field, models.DateField):  # a DateTimeField is one too
        return cache(partial(field.get_db_prep_value, connection=connection))
    return None
