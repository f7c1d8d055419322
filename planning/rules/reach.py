"""The rows that a rule matches, of those that entries show. SQL only narrows the search; `conditions` decides."""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from django.db.models import Q, QuerySet, TextField, Value
from django.db.models.functions import Concat, Left, Length, StrIndex
from django.db.models.lookups import GreaterThan

from finance.bulk import fetch
from finance.models import Transaction
from finance.prepared import every
from planning.entries.models import Entry, Part
from planning.entries.rows import SHORTEST_CUT_SEARCH
from planning.entries.sources import load_rows
from planning.matching.bills import CHARGE_MARK
from planning.matching.household import Household
from planning.matching.words import fold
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
        for rule in every(Rule)
        if rule.enabled
        for compiled in _compiled(rule.any_of, rule.id, rule.sets, rule.tags)
    ]


def matching_rows(any_of: AnyOf, household: Household) -> set[str]:
    candidates = _candidates(any_of, household)
    certain = _certain(any_of[:_FEW], household) if len(candidates) > _BATCH else set()
    return certain.union(_confirmed(candidates - certain, any_of, household))


def rows_within_reach(any_of: AnyOf, household: Household) -> set[str]:
    """Those that match, and maybe a few more: where SQL comes close, reading each row would only double the work."""
    conditions = [condition for all_of in any_of for condition in all_of]
    is_close = len(any_of) <= _FEW or len(conditions) == len(any_of)
    if is_close and all(condition["op"] != "not_contains" for condition in conditions):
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


def _certain(any_of: AnyOf, household: Household) -> set[str]:
    """Those that SQL alone can vouch for, which spares reading them. A search text's first line is the description."""
    first_line = Left("search", StrIndex(Concat("search", Value("\n"), output_field=TextField()), Value("\n")))
    entries = Entry.objects.filter(part__in=Part.LEADING).exclude(row_id__contains=CHARGE_MARK).alias(line=first_line)
    found = set()
    for all_of in any_of:
        proofs = [_proof_of(condition, household) for condition in all_of]
        found |= _row_ids(entries.filter(*proofs)) if all(proofs) else set()
    return found


def _proof_of(condition: Condition, household: Household) -> Q:
    """Empty where there is none."""
    match condition["field"], condition["op"]:
        case "text", "contains":
            return Q(line__contains=fold(condition["value"]))
        case "amount", _:
            return _implied_by(condition, household) & Q(currency=condition.get("currency", "BRL"), magnitude__gt=0)
        case "direction" | "date" | "mcc", _:
            return _implied_by(condition, household)
    return Q()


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
    if field == "person":
        owned = (
            a for a in household.accounts.values() if wanted in (a.person_id, *(c.person_id for c in a.cards.values()))
        )
        return Q(account_id__in={account.family for account in owned})
    if column := {"mcc": "identification__card__payee_mcc", "direction": "direction"}.get(field):
        rows = Transaction.objects.filter(**{f"{column}__{lookup}": wanted})
        return Q(row_id__in=rows.values("id")) | Q(row_id__contains=CHARGE_MARK)
    return Q(part__in=Part.LEADING)  # an empty Q would vanish from an OR
