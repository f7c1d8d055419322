"""What saved rules will do to the rows, worked out by the function that then does it."""

from collections.abc import Collection, Sequence
from operator import attrgetter

from django.db.models import Q

from finance.bulk import fetch
from household.operations.changes import Write
from household.operations.refusals import Refusal
from household.operations.schemas import Output, Rehearsable
from planning.entries.derivation import rehearse_rows
from planning.entries.events import Event
from planning.entries.listing import ListedEntry
from planning.entries.models import Entry
from planning.entries.rows import EntryRow, Part
from planning.entries.sources import load_household
from planning.entries.store import entries_where
from planning.rules.conditions import ruling_on
from planning.rules.models import Rule
from planning.rules.reach import AnyOf, compiled_rules, matching_rows

SAMPLE_SIZE = 5
MOST_EXAMINED = 5000

_outcome = attrgetter("category", "description", "tags", "kind")
# The edits that a rule's field gives way to, besides its own.
_ALSO_SHIELDED_BY = {"kind": ("reimburses",), "ignored": ("kind", "reimburses")}


class Confirmable(Rehearsable):
    expected_count: int | None = None
    """count, from a dry run"""


class RulePreview(Output):
    count: int  # of the rows that match
    examined: int | None = None  # where the figures below are only of that many, the newest
    would_change: int  # with those that a changed rule lets go
    shielded_by_edit: int
    shielded_by_rule: int
    sample: list[ListedEntry]  # as they would be


def checked(write: Write, data: Confirmable, rules: Sequence[Rule], former: AnyOf) -> RulePreview | None:
    """For rules already saved in this transaction: a dry run's preview, or else the check on a token's count."""
    any_of = [all_of for rule in rules for all_of in rule.any_of]
    if data.dry_run:
        return _preview(rules, any_of, former)
    must_confirm = write.caller.holds_token and any(rule.enabled for rule in rules)
    if must_confirm or data.expected_count is not None:
        _expect(data.expected_count or 0, len(matching_rows(any_of, load_household())))
    return None


def _expect(expected: int, count: int) -> None:
    if expected != count:
        message = "Faça a mesma chamada com dry_run, confira o resultado e repita o count dele em expected_count."
        raise Refusal.of_field("expected_count", message, "COUNT_MISMATCH")


def _preview(rules: Sequence[Rule], any_of: AnyOf, former: AnyOf) -> RulePreview:
    household, compiled, by_id = load_household(), compiled_rules(), {rule.id: rule for rule in rules}
    matched = matching_rows(any_of, household)
    reached = matched | (matching_rows(former, household) if former and former != any_of else set())
    examined = _newest(reached)
    rehearsed = rehearse_rows(household, examined)
    stored = entries_where(Q(id__in=[entry.id for _, entries in rehearsed for entry in entries]))
    now = {entry.id: _outcome(entry) for entry in stored}
    changed = by_edit = by_rule = 0
    shown: list[EntryRow] = []
    for event, entries in rehearsed:
        changed += any(now.get(entry.id) != _outcome(entry) for entry in entries)
        if event.row.id in matched:
            shown += (entry for entry in entries if entry.part in Part.LEADING)
            ruling = ruling_on(event.row, compiled)
            own = [by_id[key] for key in ruling.get("rule_ids", ()) if key in by_id]
            edited = any(_is_edited(event, rule) for rule in own)
            by_edit += edited
            by_rule += not edited and any(ruling[name] != value for rule in own for name, value in rule.sets.items())
    shown.sort(key=attrgetter("day", "id"), reverse=True)
    return RulePreview(
        count=len(matched),
        examined=len(examined) if len(examined) < len(reached) else None,
        would_change=changed,
        shielded_by_edit=by_edit,
        shielded_by_rule=by_rule,
        sample=[ListedEntry.of(entry) for entry in shown[:SAMPLE_SIZE]],
    )


def _newest(row_ids: Collection[str]) -> Collection[str]:
    if len(row_ids) <= MOST_EXAMINED:
        return row_ids
    entries = Entry.objects.filter(row_id__in=row_ids, part__in=Part.LEADING).order_by("-day", "-id")
    return [row_id for (row_id,) in fetch(entries[:MOST_EXAMINED], "row_id")]


def _is_edited(event: Event, rule: Rule) -> bool:
    names = [*rule.sets, *(["tags"] if rule.tags else [])]
    shields = {shield for name in names for shield in (name, *_ALSO_SHIELDED_BY.get(name, ()))}
    return any(not shields.isdisjoint(said) for said in event.edits.values())
