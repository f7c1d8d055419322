import pytest
from playwright.sync_api import expect

from household.models import Person

PAGES = ["/contas/", "/ajustes/", "/conexoes/", "/conexoes/nova/", "/importacoes/", "/pessoas/", "/comecar/pessoas/"]


def test_a_dialog_keeps_its_input_through_an_error_and_gives_the_focus_back(page):
    page.goto("/pessoas/")
    opener = page.get_by_role("link", name="Nova pessoa")
    opener.click()
    expect(page.get_by_label("Nome")).to_be_focused()
    page.get_by_label("Nome").fill("Ana")
    page.get_by_label("CPF").fill("123")
    page.keyboard.press("Enter")
    expect(page.get_by_text("CPF inválido")).to_be_visible()
    expect(page.get_by_label("CPF")).to_be_focused()
    page.mouse.click(10, 10)
    expect(page.get_by_label("Nome")).to_have_value("Ana")
    page.keyboard.press("Escape")
    expect(opener).to_be_focused()


def test_a_failed_request_is_said(page, console_errors):
    Person.objects.create(id="ana", name="Ana")
    page.goto("/pessoas/")
    Person.objects.filter(id="ana").delete()
    page.get_by_role("link", name="Ana").click()
    expect(page.get_by_role("alert")).to_contain_text("Não existe pessoa")
    assert any("404" in error for error in console_errors)
    console_errors.clear()


@pytest.mark.parametrize("width", [320, 1280])
def test_long_names_and_large_amounts_never_scroll_sideways(page, pluggy, width):
    Person.objects.update(name="Maria" * 24)
    pluggy.item(connector={"name": "Banco" * 24}).bank(name="Conta" * 40, balance=10**12, bankData=None)
    pluggy.sync()
    page.set_viewport_size({"width": width, "height": 800})
    for path in PAGES:
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
