from playwright.sync_api import expect

from finance.days import add_months, today
from household.operations.callers import OPERATOR
from planning.accounts.manual_rows import add_transactions
from planning.accounts.settings import save_account


def test_a_budget_is_accepted_and_then_changed(page):
    save_account(OPERATOR, {"name": "Carteira"})
    purchase = {"account_id": "Carteira", "description": "Feira", "category": "Mercado"}
    last_month = purchase | {"amount_minor": -795_00, "date": add_months(today(), -1).replace(day=1)}
    add_transactions(OPERATOR, {"transactions": [last_month, purchase | {"amount_minor": -300_00}]})
    page.goto("/orcamento/")
    page.get_by_role("button", name="Usar este orçamento").click()
    expect(page.locator(".figure")).to_have_text("R$ 500,00")
    page.get_by_role("link", name="Mercado").click()
    page.get_by_role("link", name="Mudar o limite").click()
    page.get_by_label("Limite por mês").fill("250,50")
    page.get_by_role("button", name="Salvar").click()
    expect(page.get_by_role("link", name="Mercado")).to_contain_text("passou R$ 49,50")
    page.get_by_role("link", name="Novo limite").click()
    page.get_by_label("Limitar").select_option(label="Transporte (grupo)")
    page.get_by_label("Limite por mês").fill("1.200")
    page.get_by_role("button", name="Salvar").click()
    expect(page.get_by_role("link", name="Transporte")).to_contain_text("sobra R$ 1.200,00")


def test_a_goal_is_made_funded_and_completed(page):
    page.goto("/metas/")
    page.get_by_role("link", name="Nova meta").click()
    page.get_by_label("Nome").fill("Bicicleta")
    page.get_by_label("Quanto juntar").fill("2.000,00")
    page.get_by_label("Até quando").fill(f"{add_months(today(), 4):%d/%m/%Y}")
    page.get_by_role("button", name="Criar").click()
    expect(page.locator(".goal")).to_contain_text("Guarde R$ 500,00 por mês")
    page.get_by_role("link", name="Aportar").click()
    page.get_by_role("textbox", name="Valor").fill("2.000")
    page.get_by_role("button", name="Anotar").click()
    page.get_by_role("button", name="Concluir").click()
    expect(page.get_by_role("heading", name="Concluídas")).to_be_visible()
