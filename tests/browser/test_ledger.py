from io import BytesIO

import zxingcpp
from PIL import Image
from playwright.sync_api import expect

from tests.banks import party
from tests.planning.reading import month


def test_from_a_split_to_its_settlement(page, pluggy):
    bank = pluggy.item().bank()
    bank.row("10/05", "-300.01", "Cantina do Porto")
    bank.pix("12/05", "150.00", party("Ana Paula Lima"))
    pluggy.sync()
    drawer = page.get_by_role("dialog")
    page.goto("/rateios/")
    page.get_by_role("link", name="Criar um grupo").click()
    drawer.get_by_label("Nome").fill("Praia")
    drawer.get_by_label("Quem mais entra").fill("Ana Lima")
    drawer.get_by_role("button", name="Criar").click()

    page.get_by_role("link", name="Nova despesa").click()
    drawer.get_by_role("link", name="Escolher do banco").click()
    drawer.get_by_role("link", name="Cantina do Porto").click()
    expect(drawer.get_by_role("textbox", name="Valor")).to_have_value("300,01")
    drawer.get_by_role("button", name="Ratear").click()

    page.get_by_role("link", name="Pix de cobrança para Ana Lima").click()
    drawer.get_by_role("link", name="Informar").click()
    drawer.get_by_label("Chave Pix").fill("eu@example.com")
    drawer.get_by_role("button", name="Salvar").click()
    expect(page.get_by_text("Chave Pix salva.")).to_be_visible()
    page.get_by_role("link", name="Pix de cobrança para Ana Lima").click()
    scanned = zxingcpp.read_barcode(Image.open(BytesIO(drawer.get_by_alt_text("QR code").screenshot()))).text
    assert "5406150.00" in scanned
    expect(drawer.locator("code").first).to_have_text(scanned)
    drawer.get_by_role("button", name="Fechar").click()

    page.get_by_role("link", name="Sim, é o acerto").click()
    drawer.get_by_role("button", name="Registrar").click()
    expect(page.get_by_text("Tudo acertado: não há nada a pagar.")).to_be_visible()
    assert month() == ("150.01", "0.00")
