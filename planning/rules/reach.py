"""The rows that a rule matches."""

from collections.abc import Iterator, Sequence
from itertools import islice

from django.db.models import Q

from planning.entries.models import Entry, Part
from planning.entries.sources import load_rows
from planning.matching.household import Household
from planning.matching.rows import Row
from planning.rules.conditions import FIELDS, CompiledRule, Condition, predicate_of
from planning.rules.models import Rule

_BATCH = 5000


def compiled_rules() -> list[CompiledRule]:
    return [
        CompiledRule(
            rule.id,
            predicate_of(rule.any_of),
            {name: value for name in ("category", "description", "kind", "ignored") if (value := getattr(rule, name))},
            rule.tags,
        )
        for rule in Rule.objects.filter(enabled=True)
    ]


def matching_rows(any_of: Sequence[Sequence[Condition]], household: Household) -> Iterator[Row]:
    """Of the rows that entries show. SQL only narrows the search: `predicate_of` alone says what matches."""
    narrowed = Q(pk__in=[])
    for all_of in any_of:
        narrowed |= Q(part__in=Part.LEADING, *map(_implied_by, all_of))  # noqa: B026
    matches, ids = predicate_of(any_of), iter(Entry.objects.filter(narrowed).values_list("row_id", flat=True))
    while batch := list(islice(ids, _BATCH)):
        yield from filter(matches, load_rows(household, batch))


def _implied_by(condition: Condition) -> Q:
    field, op = condition["field"], condition["op"]
    wanted = FIELDS[field].parse(condition["value"])
    if field in ("text", "document") and op != "not_contains":
        return Q(search__contains=wanted.lower())
    column = {"amount": "magnitude", "date": "source_day"}.get(field)
    return Q(**{f"{column}__{'exact' if op == 'equals' else op}": wanted}) if column else Q()
