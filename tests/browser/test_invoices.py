from playwright.sync_api import expect

from tests.planning.invoices.fixtures import item, nfe
from tests.planning.invoices.reading.printing import photo


def upload(page, content):
    page.goto("/notas/")
    page.get_by_role("link", name="Enviar nota").click()
    page.wait_for_url("**/enviar/**")
    page.locator("[type=file]").first.set_input_files({"name": "nota", "mimeType": "text/plain", "buffer": content})


def test_from_upload_to_stock(page):
    page.goto("/notas/")
    page.get_by_role("button", name="Começar pela despensa").click()
    expect(page.get_by_text("Despensa criada.")).to_be_visible()
    upload(page, nfe([item("LEITE INTEGRAL 1L", "6", "5.00")], number=900))
    expect(page.get_by_text("Nota lançada no estoque.")).to_be_visible()

    upload(page, photo())
    page.get_by_label("Emissão").fill("11/12/2026")
    for number, typed in enumerate([("LEITE INT 12X1L", "1", "CX", "42", "42"), ("SAL", "1", "UN", "3", "3")], 1):
        for label, text in zip(("Descrição", "Qtd.", "Un.", "Preço", "Total"), typed, strict=True):
            page.get_by_role("group", name=f"Item {number}").get_by_label(label).fill(text)
    for label in ("Total dos produtos", "Total da nota"):
        page.get_by_label(label).fill("45,00")
    page.get_by_role("button", name="lançar no estoque").click()

    page.get_by_role("button", name="É o mesmo").click()
    expect(page.get_by_text("Item somado ao produto.")).to_be_visible()
    page.get_by_role("link", name="LEITE INT 12X1L").click()
    expect(page.locator(".headline")).to_contain_text("R$ 4,00")
    page.get_by_role("link", name="Dar baixa").click()
    page.get_by_label("Quanto saiu").fill("1,5")
    page.get_by_role("button", name="Salvar").click()
    expect(page.locator(".figure")).to_have_text("16,5 un")
