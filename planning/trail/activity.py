"""Reading the audit trail."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta
from typing import Annotated, Literal

from django.db.models import Q, QuerySet
from django.utils import timezone
from pydantic import Field

from finance.selection import Day
from household.operations.callers import TOKEN_DOORS, Caller, Door
from household.operations.changes import find
from household.operations.cursors import Paged, Pager
from household.operations.models import AuditEntry
from household.operations.registry import reads
from household.operations.schemas import Id, Input, Output
from planning.trail import glossary
from planning.trail.outline import Group
from planning.trail.wording import Narrator, Sentence

MOST_DETAILED = 200

EntryId = Annotated[int, Field(ge=1, lt=2**63)]

_SORTS = {
    "people": ~Q(door__in=TOKEN_DOORS),
    "assistants": Q(door__in=TOKEN_DOORS),
    "refusals": ~Q(refusal=""),
    "undoable": Q(undoable=True, undoing=None),
}


class Activity(Output):
    id: int
    at: datetime
    who: str
    door: Door
    grant: str | None
    operation: str
    refusal: str | None = None
    lines: list[Sentence]
    can_undo: bool
    undone: bool | None = None

    @property
    def through(self) -> str:
        return glossary.DOORS[self.door]


class ActivityQuery(Paged):
    only: Literal["people", "assistants", "refusals", "undoable"] | None = None
    grant: Id | None = None
    from_: Day | None = Field(None, alias="from")
    to: Day | None = None


class Activities(Output):
    activity: list[Activity]
    next_cursor: str | None


class EntryTarget(Input):
    id: EntryId


class DetailedActivity(Activity):
    changes: list[Sentence]
    change_count: int


@reads(mcp=True, rest="GET activity")
def get_activity(caller: Caller, query: ActivityQuery) -> Activities:
    """Who changed what, newest first, with ids for undo."""
    entries, pager = seen_by(caller).filter(_SORTS[query.only] if query.only else Q()), Pager.of(query)
    if query.grant:
        entries = entries.filter(grant=query.grant)
    if query.from_:
        entries = entries.filter(at__gte=timezone.make_aware(datetime.combine(query.from_, time.min)))
    if query.to:
        entries = entries.filter(at__lt=timezone.make_aware(datetime.combine(query.to, time.min)) + timedelta(1))
    if position := pager.position():
        entries = entries.filter(id__lt=int(position[0]))
    page, cursor = pager.cut(entries, lambda entry: [entry.id])
    return Activities(activity=described(page), next_cursor=cursor)


@reads(rest="GET activity/{id}")
def get_activity_entry(caller: Caller, target: EntryTarget) -> DetailedActivity:
    """One write, with its first 200 changes."""
    entry = find(seen_by(caller), target.id)
    shown = [change for change in entry.changes if change["model"] != "planning.undoing"]
    lines = list(map(Narrator(shown[:MOST_DETAILED]).line, shown[:MOST_DETAILED]))
    return DetailedActivity(**dict(described([entry])[0]), changes=lines, change_count=len(shown))


def listed_entries() -> QuerySet[AuditEntry]:
    return AuditEntry.objects.defer("changes").select_related("user", "undoing")


def seen_by(caller: Caller) -> QuerySet[AuditEntry]:
    return listed_entries().filter(management=False) if caller.holds_token else listed_entries()


def described(entries: Sequence[AuditEntry]) -> list[Activity]:
    groups: list[Group] = [group for entry in entries for group in entry.outline]
    narrator = Narrator(change for group in groups for change in group["sample"])
    return [activity_of(entry, narrator.lines(entry.outline) or [_without_changes(entry)]) for entry in entries]


def activity_of(entry: AuditEntry, lines: list[Sentence]) -> Activity:
    undone = hasattr(entry, "undoing")
    person = entry.user.first_name or entry.user.username if entry.user else "Operador"
    return Activity(
        id=entry.id,
        at=entry.at,
        who=entry.agent or (person if entry.user or entry.door == Door.COMMAND else "Alguém sem login"),
        door=Door(entry.door),
        grant=entry.grant or None,
        operation=entry.operation,
        refusal=entry.refusal or None,
        lines=lines,
        can_undo=entry.undoable and not undone,
        undone=undone or None,
    )


def _without_changes(entry: AuditEntry) -> Sentence:
    if entry.refusal:
        return Sentence(text="Tentou algo que o seu acesso não permite", details=[f"operação: {entry.operation}"])
    if known := glossary.OPERATIONS.get(entry.operation):
        return Sentence(text=known)
    return Sentence(text="Fez uma operação que não mudou nenhum registro", details=[f"operação: {entry.operation}"])
