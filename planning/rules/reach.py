"""The rows that a rule matches, of those that entries show. SQL only narrows the search; `conditions` decides."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from django.db.models import Q, QuerySet
from django.db.models.functions import Length
from django.db.models.lookups import GreaterThan

from finance.bulk import fetch
from finance.models import Transaction
from planning.entries.models import Entry, Part
from planning.entries.rows import SHORTEST_CUT_SEARCH
from planning.entries.sources import load_rows
from planning.matching.bills import CHARGE_MARK
from planning.matching.household import Household
from planning.rules.conditions import FIELDS, CompiledRule, Condition, clue_of, predicate_of, ruling_on
from planning.rules.models import Rule

AnyOf = Sequence[Sequence[Condition]]

_BATCH = 5000
# With more alternatives than this, reading the search texts once beats having SQL search them for each.
_FEW = 8
# Its search text may have been cut short.
_LONG = Q(GreaterThan(Length("search"), SHORTEST_CUT_SEARCH))
_SEARCHED = ("text", "document")


def compiled_rules() -> list[CompiledRule]:
    return [
        compiled
        for rule in Rule.objects.filter(enabled=True)
        for compiled in _compiled(rule.any_of, rule.id, rule.sets, rule.tags)
    ]


def matching_rows(any_of: AnyOf, household: Household) -> set[str]:
    return set(_confirmed(_candidates(any_of, household), any_of, household))


def rows_within_reach(any_of: AnyOf, household: Household) -> set[str]:
    """Those that match, and maybe a few more: where SQL comes close, reading each row would only double the work."""
    conditions = [condition for all_of in any_of for condition in all_of]
    is_close = len(any_of) <= _FEW or len(conditions) == len(any_of)
    if is_close and all(
        condition["op"] != "not_contains" and condition["field"] != "person" for condition in conditions
    ):
        return _candidates(any_of, household)
    return matching_rows(any_of, household)


def _compiled(any_of: AnyOf, key: int, sets: dict[str, object], tags: Sequence[str]) -> list[CompiledRule]:
    return [CompiledRule(key, clue_of(all_of), predicate_of([all_of]), sets, tags) for all_of in any_of]


def _confirmed(candidates: Collection[str], any_of: AnyOf, household: Household) -> Iterator[str]:
    alternatives, ids = _compiled(any_of, 0, {}, ()), iter(sorted(candidates))
    while batch := list(islice(ids, _BATCH)):
        yield from (row.id for row in load_rows(household, batch) if ruling_on(row, alternatives))


def _candidates(any_of: AnyOf, household: Household) -> set[str]:
    leading, found = Entry.objects.filter(part__in=Part.LEADING), set()
    if len(any_of) > _FEW and (clues := {clue_of(all_of, _SEARCHED).lower() for all_of in any_of} - {""}):
        for row_id, search in fetch(leading, "row_id", "search"):
            if len(search) > SHORTEST_CUT_SEARCH or any(map(search.__contains__, clues)):
                found.add(row_id)
        any_of = [all_of for all_of in any_of if not clue_of(all_of, _SEARCHED)]
    for start in range(0, len(any_of), _FEW):
        each = (Q(*(_implied_by(one, household) for one in all_of)) for all_of in any_of[start : start + _FEW])
        found |= _row_ids(leading.filter(Q(*each, _connector=Q.OR)))
    return found


def _row_ids(entries: QuerySet[Entry]) -> set[str]:
    return {row_id for (row_id,) in fetch(entries, "row_id")}


def _implied_by(condition: Condition, household: Household) -> Q:
    field, op = condition["field"], condition["op"]
    wanted, lookup = FIELDS[field].parse(condition["value"]), "exact" if op == "equals" else op
    if field in _SEARCHED and op != "not_contains":
        return Q(search__contains=wanted.lower()) | _LONG
    if column := {"amount": "magnitude", "date": "source_day"}.get(field):
        return Q(**{f"{column}__{lookup}": wanted})
    if field == "account":
        return Q(account_id=household.accounts[wanted].family if wanted in household.accounts else wanted)
    if column := {"mcc": "identification__card__payee_mcc", "direction": "direction"}.get(field):
        rows = Transaction.objects.filter(**{f"{column}__{lookup}": wanted})
        return Q(row_id__in=rows.values("id")) | Q(row_id__contains=CHARGE_MARK)
    return Q(part__in=Part.LEADING)  # an empty Q would vanish from an OR
