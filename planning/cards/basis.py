"""Entries as they would be if cards counted by purchase date, or by bill due date.

The table is swapped for a subquery with the same columns, so every list and sum reads it as it reads the entries.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal, NamedTuple

from django.db.models import QuerySet
from django.db.models.sql.datastructures import BaseTable
from pydantic_core import to_json

from finance.days import add_months, month_number
from planning.cards.wallet import Wallet
from planning.entries.kinds import Kind
from planning.entries.models import Entry
from planning.entries.rows import EntryRow
from planning.matching.household import Household
from planning.spaces.cycles import cycle_of

Basis = Literal["installment", "purchase", "bill"]

_OFF_BILLS = (Kind.DUPLICATE, Kind.CANCELLED, Kind.BILL_PAYMENT)
_MOVES = {
    "sqlite": "SELECT value ->> 0 AS event, value ->> 1 AS day, value ->> 2 AS month, value ->> 3 AS unsent "
    "FROM json_each(%s)",
    "postgresql": "SELECT value ->> 0 AS event, (value ->> 1)::date AS day, (value ->> 2)::int AS month, "
    "(value ->> 3)::smallint AS unsent FROM jsonb_array_elements(%s::jsonb)",
}


class Move(NamedTuple):
    event_id: str
    day: date
    unsent: int | None = None  # the number of a part that has no row, and is shown as a copy of this event


def entries_by(
    basis: Basis, first: date | None, last: date | None, account_ids: Collection[str] | None
) -> QuerySet[Entry]:
    """Complete for those days and accounts only."""
    wallet = Wallet(first, last, account_ids)
    moves = _purchases(wallet) if basis == "purchase" else _bills(wallet)
    wanted = [move for move in moves if (first or date.min) <= move.day <= (last or date.max)]
    entries = Entry.objects.all()
    table = Entry._meta.db_table
    entries.query.join(_Redated(table, table, _Redating(basis, wanted, list(wallet.cards), wallet.household)))
    return entries


def _event(entry_id: str) -> str:
    return entry_id.partition("~")[0]


def _purchases(wallet: Wallet) -> Iterator[Move]:
    for plan in wallet.rows.plans(wallet.since, wallet.until and add_months(wallet.until, 2)):
        yield from (Move(_event(part.id), plan.bought) for part in plan.parts)
        yield from (Move(_event(plan.last.id), plan.bought, part.number) for part in plan.skipped + plan.projected)


def _bills(wallet: Wallet) -> Iterator[Move]:
    for card in wallet.cards.values():
        for number, lines in wallet.placed(card).lines.items():
            due = card.calendar[number].due
            yield from (Move(_event(line.id), due) for line in lines)


@dataclass(frozen=True)
class _Redating:
    basis: Basis
    moves: list[Move]
    card_ids: list[str]
    household: Household

    def as_sql(self, vendor: str) -> tuple[str, list[Any]]:
        stays, stays_params = self._stays()
        month, month_params = self._month()
        changed = {
            "id": "CASE WHEN m.unsent IS NULL THEN e.id ELSE e.id || '~part' || m.unsent END",
            "day": "m.day",
            "month": month,
            "installment": "coalesce(m.unsent, e.installment)",
            "pending": "(e.pending OR m.unsent IS NOT NULL)",
        }
        as_stored = ", ".join(f'e."{name}"' for name in EntryRow._fields)
        redated = ", ".join(changed.get(name, f'e."{name}"') for name in EntryRow._fields)
        table = Entry._meta.db_table
        # An event's entries have ids that start with its own. SQLite takes a column's type, which is what makes
        # a date of it, from the first or the last of a union's queries, so the last is a plain and empty one.
        sql = (
            f"SELECT {as_stored} FROM {table} e WHERE {stays} UNION ALL "
            f"SELECT {redated} FROM ({_MOVES[vendor]}) m CROSS JOIN {table} e "
            f"WHERE e.id BETWEEN m.event AND m.event || '~~' AND e.event_id = m.event AND NOT ({stays}) UNION ALL "
            f"SELECT {as_stored} FROM {table} e WHERE 1 = 0"
        )
        moves = to_json([(key, day, month_number(day), unsent) for key, day, unsent in self.moves]).decode()
        return sql, [*stays_params, *month_params, moves, *stays_params]

    def _stays(self) -> tuple[str, list[Any]]:
        """The entries that keep their own day."""
        cards, kinds = ", ".join(["%s"] * len(self.card_ids)) or "''", ", ".join(["%s"] * len(_OFF_BILLS))
        stays = f"e.account_id NOT IN ({cards}) OR e.source_kind IN ({kinds}) OR e.kind = %s"
        params = [*self.card_ids, *map(str, _OFF_BILLS), str(Kind.DELETED)]
        return f"({stays} OR e.plan_id = '')" if self.basis == "purchase" else f"({stays})", params

    def _month(self) -> tuple[str, list[Any]]:
        """Each space's cycle, from the calendar month and the day of it."""
        cases, params = "", list[Any]()
        for space_id, start in self.household.month_starts.items():
            first_day = date(2000, 1, start)
            shift = cycle_of(first_day, start) - month_number(first_day)
            early = "CASE WHEN substr(CAST(m.day AS text), 9) < %s THEN 1 ELSE 0 END"
            cases += f" WHEN e.space_id = %s THEN m.month + %s - {early}"
            params += [space_id, shift, f"{start:02d}"]
        return f"CASE{cases} ELSE m.month END" if cases else "m.month", params


class _Redated(BaseTable):
    def __init__(self, table_name: str, alias: str | None, redating: _Redating) -> None:
        super().__init__(table_name, alias)
        self.redating = redating

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        sql, params = self.redating.as_sql(connection.vendor)
        return f"({sql}) {compiler.quote_name_unless_alias(self.table_alias)}", params

    def relabeled_clone(self, change_map: Any) -> "_Redated":
        return _Redated(self.table_name, change_map.get(self.table_alias, self.table_alias), self.redating)
