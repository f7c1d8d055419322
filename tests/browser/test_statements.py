from playwright.sync_api import expect

from finance.models import Account, Transaction

DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.querySelector("[data-drop]").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def test_a_dropped_file_is_mapped_previewed_imported_and_undone(page):
    page.goto("/arquivos/")
    page.evaluate(DROP, ["gastos.csv", "Quando;O quê;Quanto\n03/04/2026;<b>Feira</b>;-12,50\n05/04/2026;Bar;-7,50"])
    for column, role in (("Quando", "Data"), ("O quê", "Descrição"), ("Quanto", "Valor")):
        page.get_by_label(column).select_option(label=role)
    page.get_by_role("button", name="Continuar").click()
    page.get_by_label("Dia primeiro").click()
    expect(page.get_by_text("<b>Feira</b>").last).to_be_visible()
    expect(page.get_by_text("03/04/2026 a 05/04/2026")).to_be_visible()
    assert not Transaction.objects.exists()

    page.get_by_label("Nome", exact=True).fill("Carteira")
    page.get_by_role("button", name="Importar 2 lançamentos").click()
    expect(page.get_by_text("gastos.csv: 2 lançamentos novos.")).to_be_visible()
    assert (Account.objects.get().name, Transaction.objects.count()) == ("Carteira", 2)

    page.get_by_role("link", name="Desfazer").click()
    page.get_by_role("button", name="Desfazer").click()
    expect(page.get_by_text("Desfeito", exact=True)).to_be_visible()
    assert not Transaction.objects.exists()


def test_a_file_is_discarded_whether_or_not_it_could_be_read(page):
    for text, heading in (("nada", "Não deu para ler"), ("Data;Descrição;Valor\n23/04/2026;Feira;-12,50", "Confira")):
        page.goto("/arquivos/")
        page.evaluate(DROP, ["gastos.csv", text])
        expect(page.get_by_role("heading", level=1)).to_contain_text(heading)
        page.get_by_role("button", name="Descartar").click()
        expect(page.get_by_text("Arquivo descartado.")).to_be_visible()
    assert not Transaction.objects.exists()
