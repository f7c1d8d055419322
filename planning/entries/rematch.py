"""Matches stale candidate groups again, whole, and derives what that changed. Callers hold the write lock."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta

from django.db.models import Q

from finance.bulk import delete, fetch, upsert
from finance.minor_field import from_column
from finance.models import Bill, Origin, Transaction
from planning.entries import marks
from planning.entries.derivation import derive_into, derive_rows
from planning.entries.events import NOTHING
from planning.entries.kinds import Kind, Reason
from planning.entries.models import Candidate, Entry, StoredLink
from planning.entries.nature import nature_of
from planning.entries.sources import Links, by_row, link_from, load_bills, load_links, load_rows, load_verdicts, rows_in
from planning.matching import card_pix, installments, refunds
from planning.matching.amounts import match_amounts
from planning.matching.household import Household
from planning.matching.links import Link, Topic, Verdicts
from planning.matching.rows import Row
from planning.matching.wordings import Sign

GroupedLink = tuple[str, Link]


def rematch_amounts(household: Household, magnitudes: set[int], revision: int) -> None:
    rows = rows_in(household, Transaction.objects.filter(magnitude__in=magnitudes))
    matched = match_amounts(magnitudes, rows, load_bills(household, Bill.objects.all()), household, load_verdicts())
    magnitude_of = {row.id: row.magnitude for row in rows}
    groups = {f"{marks.AMOUNT}{magnitude}" for magnitude in magnitudes}
    # By row too, since one whose amount changed still has links from its old group.
    stored = _stored_links(Q(group__in=groups) | Q(row_id__in=magnitude_of))
    later = [link for group, link in stored if not group.startswith(marks.AMOUNT)]
    found = [(f"{marks.AMOUNT}{magnitude_of[link.row_id]}", link) for link in matched.links]
    _replace_links([(group, link) for group, link in stored if group.startswith(marks.AMOUNT)], found)
    links = by_row([*matched.links, *later])
    leading = _replace_candidates(magnitudes, rows, links, household)
    # A new instalment gets its entry in a moment, with its plan.
    ready = [row for row in rows if not leading.get(row.id, "").startswith(marks.PLANS) or row.id in links]
    derive_into(Q(magnitude__in=magnitudes), household, ready + matched.charges, links, revision)


def rematch_groups(household: Household, groups: Collection[str], revision: int) -> None:
    # A card's typed plans are matched again whenever one of its other plans is.
    cards = {f"{marks.PLANS}{account.family}:" for account in household.accounts.values() if account.is_card}
    typed = {card + installments.TYPED: card for card in cards if any(group.startswith(card) for group in groups)}
    groups = {*groups, *typed}
    with_work = {
        group for (group,) in fetch(Candidate.objects.filter(group__in=groups, leads=True).distinct(), "group")
    }
    group_of = dict(fetch(Candidate.objects.filter(group__in=with_work), "row_id", "group"))
    members = defaultdict(list)
    for row in sorted(load_rows(household, group_of), key=lambda row: row.id):
        members[group_of[row.id]].append(row)
    verdicts = _following_events(load_verdicts())
    found = [
        (group, link)
        for group, rows in members.items()
        if group.startswith(marks.PLANS)
        for link in (
            _match_typed(rows, typed[group], household, verdicts)
            if group in typed
            else installments.match_plans(rows, verdicts)
        )
    ]
    found += ((marks.CARD_PIX, link) for link in _match_card_pix(members[marks.CARD_PIX], household, verdicts))
    credits = [row for group, rows in members.items() if group.startswith(marks.REFUNDS) for row in rows]
    found += ((group_of[link.row_id], link) for link in _match_refunds(credits, household, verdicts))
    if changed := _replace_links(_stored_links(Q(group__in=groups)), found):
        derive_rows(household, changed, revision)


def _stored_links(condition: Q) -> list[GroupedLink]:
    found = fetch(StoredLink.objects.filter(condition), "group", *Link._fields)
    return [(group, link_from(columns)) for group, *columns in found]


def _following_events(verdicts: Verdicts) -> Verdicts:
    """So that a rejection holds for whichever row now shows each of its events."""
    links = load_links({row_id for pair in verdicts.rejected for row_id in pair}) if verdicts.rejected else {}
    joined = (topics[Topic.EVENT] for topics in links.values() if Topic.EVENT in topics)
    return replace(verdicts, events={link.other_id: link.details["rows"] for link in joined if link.details})


def _replace_links(old: Iterable[GroupedLink], found: Iterable[GroupedLink]) -> set[str]:
    """Returns the rows whose links changed."""
    stored = {_id_of(link): (group, link) for group, link in old}
    changed = [(group, link) for group, link in found if stored.pop(_id_of(link), None) != (group, link)]
    upsert(StoredLink, ("id", "group", *Link._fields), [(_id_of(link), group, *link) for group, link in changed])
    delete(StoredLink, stored.keys())
    return {link.row_id for _, link in (*changed, *stored.values())}


def _id_of(link: Link) -> str:
    return f"{link.topic}:{link.row_id}"


def _replace_candidates(
    magnitudes: set[int], rows: Sequence[Row], links: Links, household: Household
) -> dict[str, str]:
    """Marks the groups that gained, lost or changed a row. Returns the group of each row that leads in one."""
    found = []
    for row in rows:
        topics = links.get(row.id, NOTHING)
        funding = topics.get(Topic.FUNDING)
        if row.debit and not row.installment and (not row.account.is_card or "bill_id" in row.card) and not funding:
            continue  # most rows: a plain payment, or a purchase on a bill
        if candidacy := _candidacy(row, topics, household):
            digest = f"{row.digest} {row.account.family} {funding and funding.other_id}"
            found.append((row.id, candidacy[0], row.magnitude, candidacy[1], digest))
    columns = ("row_id", "group", "magnitude", "leads", "digest")
    ours = Q(magnitude__in=magnitudes) | Q(row_id__in=[candidate[0] for candidate in found])
    stored = {old[0]: old for old in fetch(Candidate.objects.filter(ours), *columns)}
    groups: set[str] = set()
    changed = []
    for candidate in found:
        if (old := stored.pop(candidate[0], None)) != candidate:
            changed.append(candidate)
            groups.update((candidate[1], (old or candidate)[1]))
    upsert(Candidate, columns, changed)
    delete(Candidate, stored.keys())
    marks.mark_stale(groups | {old[1] for old in stored.values()} | {marks.CARD_PIX})
    return {row_id: group for row_id, group, _, leads, _ in found if leads}


def _candidacy(row: Row, topics: Mapping[str, Link], household: Household) -> tuple[str, bool] | None:
    """The later group that a row is in, and whether it leads there."""
    if not row.magnitude or (Topic.EVENT in topics and topics[Topic.EVENT].other_id != row.id):
        return None
    kind, reason = nature_of(row, topics.get(Topic.PAIR), household)
    if kind is Kind.CANCELLED:
        return None
    if reason is Reason.CARD_FUNDING or Topic.FUNDING in topics:
        return marks.CARD_PIX, not row.debit
    if row.account.is_card:
        shop = installments.shop_of(row)
        if row.origin == Origin.MANUAL and row.installment and row.debit:
            shop = installments.TYPED
        if (kind is Kind.SPENDING and row.debit) or (shop == installments.FINANCING and not row.debit):
            return f"{marks.PLANS}{row.account.family}:{shop}", row.debit and row.installment is not None
    if kind is Kind.REFUND or (reason is Reason.CREDIT and Sign.EXPENSE in row.signs):
        return marks.refund_group(row.day), True
    return None


def _match_typed(rows: Sequence[Row], card: str, household: Household, verdicts: Verdicts) -> Iterator[Link]:
    near = Candidate.objects.filter(magnitude__in=installments.near_amounts(rows), leads=True, group__startswith=card)
    sent = [row_id for (row_id,) in fetch(near.exclude(group=card + installments.TYPED), "row_id")]
    return installments.match_typed_plans(rows, load_rows(household, sent), verdicts)


def _match_card_pix(rows: Sequence[Row], household: Household, verdicts: Verdicts) -> Iterable[Link]:
    credits = [row for row in rows if not row.debit]
    if not credits:
        return ()
    by_id, links = {row.id: row for row in rows}, load_links([row.id for row in credits])
    paid_with = {key: topics[Topic.FUNDING].other_id for key, topics in links.items() if Topic.FUNDING in topics}
    fundings = [card_pix.Funding(credit, by_id.get(paid_with.get(credit.id, ""))) for credit in credits]
    shifts = [timedelta(days) for days in range(-card_pix.CHARGE_DAYS, card_pix.CHARGE_DAYS + 1)]
    cards = {account.family for account in household.accounts.values() if account.is_card}
    days = {credit.day + shift for credit in credits for shift in shifts}
    nearby = Entry.objects.filter(payee_words__isnull=False, source_day__in=days, account_id__in=cards)
    found = fetch(nearby, "row_id", "plan_id")
    firsts = [row_id for row_id, plan_id in found if row_id == plan_id]  # a plan is known by its first part
    parts = Entry.objects.filter(payee_words__isnull=False, plan_id__gt="", plan_id__in=firsts)
    plan_of, plans = dict(fetch(parts, "row_id", "plan_id")), defaultdict(list)
    for part in load_rows(household, plan_of):
        plans[plan_of[part.id]].append(part)
    charges = load_rows(household, [row_id for row_id, _ in found])
    return card_pix.match_charges(fundings, charges, plans, household, verdicts)


def _match_refunds(credits: Sequence[Row], household: Household, verdicts: Verdicts) -> Iterator[Link]:
    if not credits:
        return
    days = [credit.day for credit in credits]
    window = (min(days) - timedelta(refunds.REFUND_DAYS), max(days))
    columns = ("row_id", "account_id", "source_day", "magnitude", "currency", "document", "merchant", "payee_words")
    purchases = (
        refunds.Purchase(row_id, account, day, from_column(magnitude) or 0, *rest)
        for row_id, account, day, magnitude, *rest in fetch(
            Entry.objects.filter(payee_words__isnull=False, source_day__range=window), *columns
        )
    )
    known = [(credit, nature_of(credit, None, household)[0] is Kind.REFUND) for credit in credits]
    yield from refunds.match_refunds(known, purchases, verdicts)
