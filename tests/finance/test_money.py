from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from finance.money import exact_minor, format_money, format_number, parse_money, rounded_minor, spread

amounts = st.integers(-(10**30) + 1, 10**30 - 1)


@pytest.mark.parametrize(
    ("amount", "currency", "minor"),
    [
        ("10.10", "BRL", 1010),
        ("10.100000000000001", "BRL", 1010),
        ("-0.29999999999999993", "BRL", -30),
        ("1234567890123456789012345678.91", "BRL", 123456789012345678901234567891),
        ("1500", "JPY", 1500),
        ("1.234", "KWD", 1234),
        ("1E+2", "BRL", 10000),
        ("10.005", "BRL", None),
        ("10.000001", "BRL", None),
        ("1500.5", "JPY", None),
        ("10.00", "XYZ", None),
        ("1E+28", "BRL", None),
        ("1E+999999", "BRL", None),
    ],
)
def test_a_transaction_amount_is_exact_or_unknown(amount, currency, minor):
    assert exact_minor(Decimal(amount), currency) == minor


@pytest.mark.parametrize(("amount", "minor"), [("2431.5285", 243153), ("0.125", 12), ("0.135", 14), ("-0.125", -12)])
def test_a_balance_rounds_half_even(amount, minor):
    assert rounded_minor(Decimal(amount), "BRL") == minor


def test_money_is_written_the_brazilian_way():
    assert format_money(-123456) == "−R$\xa01.234,56"
    assert format_money(1500, "JPY") == "JPY\xa01.500"


@pytest.mark.parametrize(("typed", "minor"), [("R$ 1.234,56", 123456), ("1.234", 123400), ("-5,5", -550), ("7", 700)])
def test_money_is_typed_the_brazilian_way(typed, minor):
    assert parse_money(typed) == minor


@pytest.mark.parametrize("typed", ["12.50", "1,234.56", "1,234", "0.500", "", "abc", "1e3"])
def test_a_doubtful_amount_is_refused(typed):
    with pytest.raises(ValueError, match=r"vírgula|casas decimais"):
        parse_money(typed)


@given(amounts)
def test_what_is_shown_can_be_typed_back(minor):
    assert parse_money(format_number(minor)) == parse_money(format_money(minor)) == minor


@given(amounts, st.integers(1, 600))
def test_spreading_loses_nothing(total, count):
    parts = spread(total, count)
    assert (sum(parts), len(parts)) == (total, count)
    assert max(parts) - min(parts) <= 1
