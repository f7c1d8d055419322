"""One event, its links and the household's decisions in; its entries out. Imports, edits and rules all come here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

from planning.categories import standard
from planning.categories.built_in import built_in_category
from planning.categories.evidence import evidence_hash
from planning.categories.pluggy import category_for
from planning.entries.kinds import INCOME_KINDS, SPENDING_KINDS, CategorySource, Kind, Reason, in_direction
from planning.entries.nature import Nature, cash_account_for, nature_of, refined
from planning.entries.rows import LONGEST_SEARCH_BYTES, EntryRow, Part, entry_id
from planning.matching.household import Household
from planning.matching.links import Link, Topic
from planning.matching.rows import Row
from planning.matching.transfers import destination_of
from planning.matching.words import fold
from planning.rules.conditions import CompiledRule, ruling_on
from planning.spaces.cycles import cycle_of

# Edited fields and their JSON values.
Said = Mapping[str, Any]

_NOTHING: Mapping[Any, Any] = {}
_DOUBTFUL = (Reason.UNKNOWN_CARD, Reason.UNKNOWN_FINANCING)
_CATEGORY_OF_KIND = {Kind.INVESTMENT: standard.INVESTMENTS, Kind.BORROWED: standard.LOANS}
_CATEGORY_OF_REASON = {Reason.SALARY: standard.SALARY, Reason.YIELD: standard.INVESTMENTS}


class Event(NamedTuple):
    id: str
    row: Row  # the one that is shown
    links: Mapping[str, Link]  # that row's, by topic
    copies: Sequence[tuple[Row, str]]  # the others, each with its Reason
    edits: Mapping[int, Said]  # by part

    def purchase_id(self, said: Said) -> str:
        """The entry that this one gives back."""
        refund = self.links.get(Topic.REFUND)
        return said.get("reimburses") or (refund.other_id if refund else "")


class Filing(NamedTuple):
    category: str
    space_id: str
    person_id: str


@dataclass(frozen=True, slots=True)
class Decisions:
    """Those that are not about one row."""

    household: Household
    rules: Sequence[CompiledRule] = ()
    merchant_choices: Mapping[tuple[str, bool], str] = field(default_factory=dict)
    ai_categories: Mapping[str, str] = field(default_factory=dict)  # by evidence hash
    answers: Mapping[str, tuple[str, str]] = field(default_factory=dict)  # kind and category, by destination
    purchases: Mapping[str, Filing] = field(default_factory=dict)  # by Event.purchase_id


def derive(event: Event, decisions: Decisions) -> list[EntryRow]:
    row, household = event.row, decisions.household
    unrefined = nature_of(row, event.links.get(Topic.PAIR), household)
    nature = refined(unrefined, row, event.links) if event.links else unrefined
    ruled = ruling_on(row, decisions.rules) if decisions.rules else _NOTHING
    said = event.edits.get(Part.WHOLE, _NOTHING)
    amount = int(said["amount_minor"]) if "amount_minor" in said else row.amount
    entries = []

    principal = _principal(event, nature) if event.links else 0
    if principal and amount is not None and "amount_minor" not in said:
        amount += principal
    if "split" in said and amount is not None:
        amounts = [int(part) for part in said["split"]]
        for number, share in enumerate(amounts, 1):
            said_of_part = {**said, **event.edits.get(number, _NOTHING)}
            entries.append(_entry(event, number, share, said_of_part, ruled, nature, decisions))
        if difference := amount - sum(amounts):
            said_of_rest = {**said, "category": "", **event.edits.get(len(amounts) + 1, _NOTHING)}
            rest = _entry(event, len(amounts) + 1, difference, said_of_rest, ruled, nature, decisions)
            entries.append(
                rest if rest.category or "reviewed" in said_of_rest else rest._replace(review=Reason.SPLIT_DIFFERENCE)
            )
    else:
        entries.append(_entry(event, Part.WHOLE, amount, said, ruled, nature, decisions, unrefined))
    lead = entries[0]
    if lead.part:
        lead = entries[0] = lead._replace(payee_words=_payee_words(row, unrefined))

    if principal:
        # Whatever a person made of the charge goes for its principal too.
        kind = (
            lead.kind
            if lead.reason != nature[1]
            else Kind.CARRIED
            if Topic.CARD_PIX not in event.links
            else Kind.CARD_FUNDED
        )
        entries.append(_beside(lead, Part.PRINCIPAL, amount_minor=-principal, debit=True, kind=kind))
    if nature[1] is Reason.CASH_KEPT and (cash := cash_account_for(row, household)):
        kept = -sum(entry.amount_minor or 0 for entry in entries if entry.reason == Reason.CASH_KEPT)
        arrival = {"kind": Kind.TRANSFER, "reason": Reason.CASH_KEPT, "debit": False, "card_number": "", "bill_id": ""}
        if kept:
            entries.append(
                _beside(lead, Part.CASH, account_id=household.accounts[cash.id].family, amount_minor=kept, **arrival)
            )
    for copy, reason in event.copies:
        alone = Event(event.id, copy, _NOTHING, (), _NOTHING)
        entry = _entry(alone, Part.COPY, copy.amount, _NOTHING, _NOTHING, (Kind.DUPLICATE, Reason(reason)), decisions)
        entries.append(entry._replace(id=entry_id(copy.id, Part.COPY), other_id=row.id))
    return entries


def _entry(
    event: Event,
    part: int,
    amount: int | None,
    said: Said,
    ruled: Said,
    nature: Nature,
    decisions: Decisions,
    unrefined: Nature | None = None,
) -> EntryRow:
    row, links, household = event.row, event.links, decisions.household
    debit = amount < 0 if amount else row.debit
    destination = destination_of(row) if nature[0] is Kind.ONE_LEG else ""
    answer = decisions.answers.get(destination)
    kind, reason = _kind(nature, said, ruled, answer, debit) if said or ruled or answer else nature
    merchant, merchant_name = row.named()
    purchase_id = event.purchase_id(said) if said or links else ""
    purchase = decisions.purchases.get(purchase_id) if purchase_id and kind is Kind.REFUND else None
    answered = answer[1] if answer and reason is Reason.ANSWER else ""
    category, category_source = _category(row, merchant, (kind, reason), said, ruled, answered, purchase, decisions)
    person, space = (purchase.person_id, purchase.space_id) if purchase else row.owner()
    plan = links.get(Topic.PLAN)
    if plan and not plan.details:
        plan = None  # the whole of a plan is not one of its parts
    day = date.fromisoformat(plan.details["day"]) if plan and plan.details else row.day
    description, note, tags, search = row.source.description, "", "", row.search_text()
    if said or ruled:
        person, space = said.get("person_id", person), said.get("space_id", space)
        day = date.fromisoformat(said["date"]) if "date" in said else day
        description, note = said.get("description") or ruled.get("description") or description, said.get("note", "")
        tags = "".join(f",{tag}" for tag in sorted(set(said.get("tags", ruled.get("tags", ())))))
        tags += tags and ","
        search = "\n".join(dict.fromkeys((search, fold(description), fold(note))))
    review, other_id = _review(event, kind, reason, said), purchase_id or destination
    if links and (link := links.get(Topic.DOUBT) if review in _SUGGESTED else _explaining(links)):
        other_id = link.other_id if review in _SUGGESTED else other_id or link.other_id
    converted = row.currency != row.source.currency
    return EntryRow(
        entry_id(event.id, part),
        event.id,
        row.id,
        part,
        day,
        cycle_of(day, household.month_starts.get(space, 1)),
        row.account.family,
        space,
        person,
        category,
        kind,
        debit,
        row.currency,
        amount,
        description,
        note,
        tags,
        search
        if len(search) * 4 <= LONGEST_SEARCH_BYTES
        else search.encode()[:LONGEST_SEARCH_BYTES].decode(errors="ignore"),
        merchant,
        merchant_name,
        row.payee_document,
        row.pending,
        reason,
        category_source,
        review,
        other_id,
        row.magnitude,
        row.day,
        nature[0],
        _payee_words(row, unrefined) if unrefined else None,
        row.source.amount_minor if converted else None,
        row.source.currency if converted else "",
        row.card.get("card_number", ""),
        row.card.get("bill_id", ""),
        plan.other_id if plan else "",
        row.installment.number if plan and row.installment else None,
        row.installment.total if plan and row.installment else None,
        date.fromisoformat(plan.details["bought"]) if plan and plan.details else None,
    )


def _kind(nature: Nature, said: Said, ruled: Said, answer: tuple[str, str] | None, debit: bool) -> Nature:
    """Only rejecting its match brings back a copy. Otherwise a person outranks a rule, and a rule the bank."""
    if nature[0] in (Kind.DUPLICATE, Kind.CANCELLED):
        return nature
    if said.get("deleted"):
        return Kind.DELETED, Reason.EDIT
    if said.get("ignored", ruled.get("ignored")):
        return Kind.IGNORED, Reason.EDIT if "ignored" in said else Reason.RULE
    kind, reason = nature
    if "kind" in said:
        kind, reason = Kind(said["kind"]), Reason.EDIT
    elif "reimburses" in said:
        kind, reason = Kind.REFUND, Reason.REIMBURSEMENT
    elif "kind" in ruled:
        kind, reason = Kind(ruled["kind"]), Reason.RULE
    elif answer:
        kind, reason = Kind(answer[0]), Reason.ANSWER
    return in_direction(kind, debit), reason


def _category(
    row: Row,
    merchant: str,
    nature: Nature,
    said: Said,
    ruled: Said,
    answered: str,
    purchase: Filing | None,
    decisions: Decisions,
) -> tuple[str, CategorySource]:
    """The first that has one."""
    if "category" in said:
        return said["category"], CategorySource.EDIT if said["category"] else CategorySource.NONE
    if "category" in ruled:
        return ruled["category"], CategorySource.RULE
    if answered:
        return answered, CategorySource.EDIT
    if purchase:
        return purchase.category, CategorySource.PURCHASE
    kind, reason = nature
    if kind in _MOVES:
        return _CATEGORY_OF_KIND.get(kind, standard.TRANSFERS), CategorySource.KIND
    spends = kind in SPENDING_KINDS or (row.debit and kind not in INCOME_KINDS)
    if category := decisions.merchant_choices.get((merchant, spends)):
        return category, CategorySource.MEMORY
    if decisions.ai_categories and (category := decisions.ai_categories.get(evidence_hash(row))):
        return category, CategorySource.AI
    if category := category_for(row.category_id):
        source = CategorySource.PLUGGY
    elif category := built_in_category(row) if spends else _CATEGORY_OF_REASON.get(reason):
        source = CategorySource.BUILT_IN
    if category in decisions.household.removed_categories:
        category = standard.READY_MADE[category]
    return (category, source) if category else ("", CategorySource.NONE)


_MOVES = frozenset(
    {Kind.BILL_PAYMENT, Kind.TRANSFER, Kind.ONE_LEG, Kind.INVESTMENT, Kind.CARRIED, Kind.BORROWED, Kind.CARD_FUNDED}
)
_SUGGESTED = (Reason.POSSIBLE_TRANSFER, Reason.POSSIBLE_DUPLICATE)


def _review(event: Event, kind: Kind, reason: Reason, said: Said) -> str:
    if "reviewed" in said or kind in (Kind.DUPLICATE, Kind.CANCELLED, Kind.DELETED, Kind.IGNORED):
        return ""
    doubt = event.links.get(Topic.DOUBT)
    if doubt and (doubt.reason == Reason.POSSIBLE_DUPLICATE or reason not in (Reason.EDIT, Reason.RULE)):
        return doubt.reason
    if event.row.missing_since and not event.row.pending:
        return Reason.MISSING
    return reason if reason is Reason.ONE_LEG or reason in _DOUBTFUL else ""


def _explaining(links: Mapping[str, Link]) -> Link | None:
    plan = links.get(Topic.PLAN)
    whole = plan if plan and plan.reason == Reason.WHOLE_OF_PLAN else None
    return whole or links.get(Topic.CARD_PIX) or links.get(Topic.PAIR) or links.get(Topic.FUNDING)


def _principal(event: Event, nature: Nature) -> int:
    topic = {Reason.FINANCED_BILL: Topic.PLAN, Reason.CARD_FUNDING_KEPT: Topic.CARD_PIX}.get(nature[1])
    details = event.links[topic].details if topic else None
    return int(details["principal"]) if details else 0


def _payee_words(row: Row, unrefined: Nature) -> str | None:
    return " ".join(sorted(row.text.words)) if unrefined[0] is Kind.SPENDING else None


def _beside(lead: EntryRow, part: int, **differences: Any) -> EntryRow:
    """An entry that the engine adds to an event."""
    plain: Said = {
        "category": standard.TRANSFERS,
        "category_source": CategorySource.KIND,
        "review": "",
        "payee_words": None,
    }
    return lead._replace(id=entry_id(lead.event_id, part), part=part, **plain, **differences)
