"""Deleting. Each kind of record has an operation and a route of its own, and assistants get one tool for them all."""

from typing import Annotated

from pydantic import Field

from household.operations.changes import Write
from household.operations.refusals import Refusal
from household.operations.registry import WriteOperation, writes
from household.operations.schemas import Done, Id, Input

_DELETERS: dict[str, WriteOperation[Done]] = {}


def deletable(operation: WriteOperation[Done]) -> WriteOperation[Done]:
    """Opens `delete_<type>`, whose input needs nothing but an `id`, to `delete_record`."""
    _DELETERS[operation.name.removeprefix("delete_")] = operation
    return operation


class Deletion(Input):
    type: Annotated[Id, Field(json_schema_extra=lambda schema: schema.update(enum=[*sorted(_DELETERS)]))]
    id: Id
    space_id: Id | None = None
    """Of a category or group. A budget's id is its space's."""


@writes(mcp=True)
def delete_record(write: Write, data: Deletion) -> Done:
    """Deletes a record that the household made. For a transaction, use edit_transactions."""
    if not (operation := _DELETERS.get(data.type)):
        raise Refusal.of_field("type", f"Use um destes valores: {', '.join(sorted(_DELETERS))}.")
    return operation.within(write, data.model_dump(exclude={"type"}, exclude_none=True))
