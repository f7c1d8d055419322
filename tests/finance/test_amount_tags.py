import pytest

from finance.templatetags.amounts import amount, money


def test_minor_units_are_written_the_brazilian_way():
    assert money(-123456) == money("-123456") == "−R$\xa01.234,56"
    assert money(0, "USD") == "US$\xa00,00"


@pytest.mark.parametrize(("minor", "currency"), [(None, "BRL"), ("", "BRL"), (100, "???")])
def test_an_unknown_amount_is_never_zero(minor, currency):
    assert amount(minor, currency) == '<span class="amount unknown">valor desconhecido</span>'


def test_only_money_flowing_in_is_marked_as_income():
    assert amount(100, flow=True) == '<span class="amount income">+R$\xa01,00</span>'
    assert "income" not in amount(100) + amount(-100, flow=True)
