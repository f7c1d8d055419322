"""Cards, in the words that tests use."""

from household.operations.callers import OPERATOR
from planning.accounts.settings import save_account
from planning.cards.commitments import get_card_commitments
from planning.cards.installments import get_installments
from planning.cards.listing import get_cards
from planning.cards.terms import save_card


def on_bill(bill, **more):
    return {"creditCardMetadata": {"billId": bill["id"], **more}}


def bills(**query):
    """The first card's, by due day as DD/MM."""
    found = get_cards(OPERATOR, {"to": "2999-12-31", **query}).cards[0].bills
    return {f"{bill.due_date:%d/%m}": bill for bill in found}


def totals():
    return {due: bill.total_minor for due, bill in bills().items()}


def statuses():
    return {due: bill.status for due, bill in bills().items()}


def full(due):
    return get_cards(OPERATOR, {"bill_id": bills()[due].id}).bill


def gaps(due):
    return {gap.cause: gap.amount_minor for gap in full(due).check.gaps}


def plans(**query):
    return get_installments(OPERATOR, {"include_finished": True, **query}).plans


def commitments(months=6):
    """From June."""
    return [month.installments_minor for month in get_card_commitments(OPERATOR, {"months": months}).months]


def manual_card(closing_day=3, due_day=7):
    key = save_account(OPERATOR, {"name": "Cartão da loja", "type": "credit_card"}).id
    save_card(OPERATOR, {"id": key, "closing_day": closing_day, "due_day": due_day})
    return key
