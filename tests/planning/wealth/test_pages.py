from django.urls import reverse

from tests.planning.wealth.holdings import borrow, invest, loan, worth


def page(session, name, *args, **query):
    reply = session.get(reverse(name, args=args), query)
    assert reply.status_code == 200
    return reply.text.replace("\xa0", " ")


def post(session, name, /, *args, **fields):
    return session.post(reverse(name, args=args), fields)


def test_empty_pages_say_what_to_do(browser_session):
    for name in ("wealth", "investments", "assets", "loans"):
        assert 'class="card empty"' in page(browser_session, name)


def test_imported_holdings_are_shown(pluggy, item, bank, browser_session):
    position, contract = invest(item, "1234.50", "<b>CDB</b>", rate=110, rateType="CDI"), borrow(item)
    invest(item, "1", "Estranho", currencyCode="XYZ")
    pluggy.sync()
    assert "meses tracejados" in page(browser_session, "wealth")
    assert "a partir do segundo mês" in page(browser_session, "investments")
    assert "&lt;b&gt;CDB" in page(browser_session, "investments")
    assert "110% CDI" in page(browser_session, "position", position["id"])
    assert "R$ 7.000,00" in page(browser_session, "loans")
    assert "Juros a menos" in page(browser_session, "loan", contract["id"], valor="1.000,00")
    for typed, problem in (("abc", "Escreva o valor"), ("0", "maior que 0"), ("8.000", "passa do saldo")):
        assert problem in page(browser_session, "loan", contract["id"], valor=typed)
    post(browser_session, "position_change", position["id"], included="0")
    assert worth().investments_minor == 0


def test_an_asset_is_recorded_and_revalued(pluggy, browser_session):
    fields = {"name": "Casa", "type": "property", "person_id": "self"}
    post(browser_session, "asset_new", **fields, value_minor="1.000", date="01/02/2026", currency="JPY")
    post(browser_session, "asset_value", "casa", value_minor="1.200", date="01/05/2026")
    assert post(browser_session, "asset_edit", "casa", **fields, invested_minor="900").status_code == 302
    assert (worth().currency, worth().assets_minor) == ("JPY", 1200)
    assert "01/02/2026" in page(browser_session, "position", "casa")


def test_a_loan_is_recorded_paid_and_prepaid(pluggy, bank, browser_session):
    row = bank.row("10/06", "-1070.00", "Boleto")
    pluggy.sync()
    terms = {"name": "Carro", "principal_minor": "12.000", "system": "sac", "rate_percent": "1,0 %", "installments": 12}
    terms |= {"rate_period": "month", "first_due": "10/01/2026", "tolerance_percent": 5, "person_id": "self"}
    post(browser_session, "loan_new", **terms, currency="BRL", paid_installments=5)
    assert "1,0" in page(browser_session, "loan_edit", "carro")
    assert "Boleto" in page(browser_session, "loan_pay", 6, "carro")
    post(browser_session, "loan_pay", 6, "carro", transaction_id=row["id"])
    post(browser_session, "loan_prepay", "carro", amount_minor="1.000", date="15/06/2026", reduces="payment")
    assert loan("carro").loans[0].outstanding_minor == 5000_00
    assert "Diminuiu a parcela" in page(browser_session, "loan", "carro", ano="2026")
    post(browser_session, "loan_change", "carro", unpay=6)
    assert loan("carro").loans[0].outstanding_minor == 6000_00
