from caderninho.demo.couple import Couple
from caderninho.demo.ids import imported_id
from household.operations.callers import Caller
from planning.cards.plan_edits import save_installment_plan
from planning.cards.terms import save_card


def decide(caller: Caller, couple: Couple) -> None:
    """Marina keeps to less than Nubank would lend her, and notes a purchase that the bank has not shown yet."""
    save_card(caller, {"id": imported_id(couple.nubank_card), "limit_minor": 7_000_00})
    purchase = {
        "description": "Aparelho ortodôntico",
        "total_minor": 2_160_00,
        "installments": 12,
        "category": "Saúde Geral",
    }
    save_installment_plan(caller, {"account_id": imported_id(couple.bb_card), **purchase})
