"""Operations of every shape that the token doors must carry, registered only while a test runs."""

from datetime import date
from decimal import Decimal
from enum import StrEnum
from typing import Annotated

from pydantic import Field

from finance.money import GivenMinor, Minor
from household.models import Person
from household.operations.callers import Caller
from household.operations.changes import Write, find
from household.operations.cursors import Paged
from household.operations.registry import reads, writes
from household.operations.schemas import Done, Id, Input, Name, Nothing, Output, Patch, Text


class Side(StrEnum):
    """For programmers."""

    DEBIT = "DEBIT"
    CREDIT = "CREDIT"


class Range(Input):
    lowest: GivenMinor | None = None


class Search(Paged):
    ids: list[Id] | None = None
    """Only these."""
    since: Annotated[date | None, Field(alias="from")] = None
    side: Side | None = None
    title: Text | None = None
    amounts: Range | None = None
    quantity: Decimal | None = None


class SampleLine(Output):
    amount_minor: Minor | None
    note: str | None = None
    pending: bool = False
    parts: list["SampleLine"] | None = None


class Found(Output):
    asked: dict[str, object]
    lines: list[SampleLine]
    by_account: dict[str, SampleLine] = {}
    next_cursor: str | None = None


class Draft(Input):
    id: Id | None = None
    name: Name


class Changes(Patch):
    name: Name | None = None
    side: Side | None = None


class Edit(Input):
    id: Id
    set: Changes


class One(Input):
    id: Id


class Saved(Output):
    id: str
    name: str


def register():
    @reads(mcp=True, rest="GET samples, POST samples/search")
    def find_samples(caller: Caller, data: Search) -> Found:
        """Finds samples."""
        unknown = SampleLine(amount_minor=None)
        return Found(
            asked=data.model_dump(mode="json", by_alias=True, exclude_unset=True),
            lines=[SampleLine(amount_minor=10**29 + 1, note="pão", parts=[unknown]), unknown],
            by_account={"a": unknown},
        )

    @reads(rest="GET samples/{id}")
    def get_sample(caller: Caller, data: One) -> Saved:
        """Reads one sample."""
        return Saved.model_validate(find(Person, data.id))

    @reads(mcp=True, rest="GET samples/broken")
    def broken_sample(caller: Caller, data: Nothing) -> Done:
        """Fails."""
        raise RuntimeError("R$ 1.234,56")

    @writes(mcp=True, rest="POST samples, PUT samples/{id}", destructive=False, reaches_outside=True)
    def save_sample(write: Write, data: Draft) -> Saved:
        """Creates a sample."""
        return Saved.model_validate(write.create(Person(id=data.id or f"p{Person.objects.count()}", name=data.name)))

    @writes(mcp=True, rest="PATCH samples/{id}")
    def edit_sample(write: Write, data: Edit) -> Saved:
        """Edits a sample."""
        return Saved.model_validate(write.update(find(Person, data.id), **data.set.given()))

    @writes(rest="DELETE samples/{id}")
    def delete_sample(write: Write, data: One) -> Done:
        """Deletes a sample."""
        write.delete(find(Person, data.id))
        return Done()

    return [find_samples, get_sample, broken_sample, save_sample, edit_sample, delete_sample]
