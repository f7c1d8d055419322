import pytest
from django.core.exceptions import ValidationError

from finance.forms import MoneyField


@pytest.mark.parametrize(("typed", "minor"), [("1.234,56", 123456), ("R$ 12", 1200), ("0", 0), (" ", None)])
def test_typed_money_becomes_minor_units(typed, minor):
    assert MoneyField(required=False).clean(typed) == minor


@pytest.mark.parametrize("typed", ["12.50", "1,234", "doze", "-5", ""])
def test_what_could_be_misread_is_refused(typed):
    with pytest.raises(ValidationError):
        MoneyField().clean(typed)


def test_a_stored_amount_survives_being_shown_and_sent_back():
    field = MoneyField(signed=True)
    assert field.prepare_value(-123456) == "-1.234,56"
    assert field.clean(field.prepare_value(-123456)) == -123456
