from playwright.sync_api import expect

from finance.days import add_months, today
from household.operations.callers import OPERATOR
from planning.cards.plan_edits import save_installment_plan
from tests.planning.cards.reading import manual_card


def test_from_a_card_to_a_bill_to_a_purchase(page):
    purchase = {"description": "Sofá", "total_minor": 3_000_00, "installments": 10, "date": add_months(today(), -3)}
    save_installment_plan(OPERATOR, {"account_id": manual_card(), **purchase})
    page.goto("/cartoes/")
    page.get_by_role("link", name="Cartão da loja").click()
    page.get_by_role("link", name="Sem confirmação").last.click()
    expect(page.locator(".figure")).to_have_text("R$ 300,00")
    page.get_by_role("button", name="Marcar como paga").click()
    expect(page.get_by_text("Você marcou esta fatura como paga.")).to_be_visible()
    page.get_by_role("link", name="parcela 1 de 10").click()
    drawer = page.get_by_role("dialog")
    expect(drawer.locator(".figure")).to_have_text("R$ 3.000,00")
    expect(drawer.get_by_text("R$ 1.800,00, em 6 parcelas")).to_be_visible()
