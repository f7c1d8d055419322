"""Undoing. An undo is a write like any other: audited, settled, and undoable."""

from pydantic import AwareDatetime

from household.operations.callers import Scope
from household.operations.changes import Write, find
from household.operations.models import AuditEntry
from household.operations.refusals import Refusal
from household.operations.registry import writes
from household.operations.schemas import Id, Output, Rehearsable
from planning.trail.activity import EntryTarget, described, seen_by
from planning.trail.reversal import reverse
from planning.trail.wording import Sentence


class UndoneWrite(Output):
    undone: list[Sentence]


class GrantPeriod(Rehearsable):
    grant: Id
    since: AwareDatetime


class GrantUndone(Output):
    undone: int
    left: int  # changed since by someone else, or of a sort that is never undone


@writes(mcp=True, rest="POST activity/{id}/undo")
def undo(write: Write, target: EntryTarget) -> UndoneWrite:
    """Takes back one write from get_activity, whole. Refused if its fields changed since. An undo can be undone."""
    entry = find(seen_by(write.caller), target.id)
    lines = described([entry])[0].lines
    reverse(write, entry)
    return UndoneWrite(undone=lines)


@writes(Scope.MANAGE)
def undo_grant(write: Write, period: GrantPeriod) -> GrantUndone:
    """Takes back one grant's writes since that time, newest first. What others have built on since stays."""
    undone = left = 0
    entries = AuditEntry.objects.filter(grant=period.grant, at__gte=period.since).exclude(outline=[])
    for entry in entries.defer("outline"):
        try:
            reverse(write, entry)
            undone += 1
        except Refusal as refusal:
            left += refusal.code != "ALREADY_UNDONE"
    return GrantUndone(undone=undone, left=left)
