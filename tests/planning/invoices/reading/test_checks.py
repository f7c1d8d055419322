import pytest
from hypothesis import given
from hypothesis import strategies as st

from planning.invoices.reading.checks import check
from planning.invoices.reading.invoice import Invoice, Item, Totals
from planning.invoices.reading.keys import gtin_or_blank
from tests.planning.invoices.fixtures import OTHER_SUPPLIER, access_key, item, nfe
from tests.planning.invoices.reading.reading import codes, read

WRONG_DIGIT = access_key()[:-1] + str(9 - int(access_key()[-1]))


@pytest.mark.parametrize(
    ("options", "expected", "outcome"),
    [
        ({"issuer": OTHER_SUPPLIER}, [], "bookable"),
        ({"issuer": "52998224725"}, [], "bookable"),
        ({"model": "65", "recipient": ""}, [], "bookable"),
        ({"key": access_key(issuer=OTHER_SUPPLIER, series=890), "serie": 890}, [], "bookable"),
        ({"items": [item(vICMSST="30.00", vDesc="9.00", vFrete="5.00")]}, [], "bookable"),
        ({"status": None}, ["NO_AUTHORISATION"], "bookable"),
        ({"recipient": "11444777000100"}, ["RECIPIENT_INVALID"], "bookable"),
        ({"items": [item(CFOP="3102")], "totals": {"vNF": "70.00"}}, ["IMPORT_TOTAL"], "bookable"),
        ({"tpAmb": 2}, ["HOMOLOGATION"], "refused"),
        ({"status": "101"}, ["CANCELLED"], "refused"),
        ({"status": "302"}, ["DENIED"], "refused"),
        ({"finNFe": 4}, ["RETURN"], "refused"),
        ({"finNFe": 2}, ["NOT_A_PURCHASE"], "refused"),
        ({"key": WRONG_DIGIT}, ["KEY_INVALID"], "needs_review"),
        ({"key": access_key(2)}, ["KEY_MISMATCH"], "needs_review"),
        ({"key": access_key(issuer=OTHER_SUPPLIER)}, ["KEY_MISMATCH"], "needs_review"),
        ({"issuer": "11222333000100"}, ["ISSUER_INVALID"], "needs_review"),
        ({"dhEmi": None}, ["DATE_MISSING"], "needs_review"),
        ({"items": []}, ["NO_ITEMS"], "needs_review"),
        ({"items": [item(vProd="49.82")]}, ["LINE_MISMATCH"], "needs_review"),
        ({"totals": {"vProd": "49.81", "vNF": "49.81"}}, ["ITEMS_MISMATCH"], "needs_review"),
        ({"totals": {"vNF": "49.82"}}, ["TOTAL_MISMATCH"], "needs_review"),
    ],
)
def test_verdicts(options, expected, outcome):
    invoice = read(nfe(**options))
    assert codes(invoice) == expected
    assert (check(invoice).bookable, check(invoice).refused) == (outcome == "bookable", outcome == "refused")


def test_a_photo_is_bookable_once_reviewed_and_right():
    fields = read(nfe([item(qCom="3")])).model_dump(mode="json") | {"source": "photo"}
    assert codes(Invoice.model_validate(fields)) == ["FROM_PHOTO", "LINE_MISMATCH"]
    [problem] = check(Invoice.model_validate(fields | {"reviewed": True})).problems
    assert problem.path == "items.0.total_minor"
    fields["items"][0]["quantity"] = "2"
    assert check(Invoice.model_validate(fields | {"reviewed": True})).bookable


def test_only_paper_may_round_a_unit_price():
    invoice = read(nfe([item("PARAFUSO", "1000", "0.12", vProd="123.40")]))
    assert (codes(invoice), codes(invoice.model_copy(update={"source": "pdf"}))) == (["LINE_MISMATCH"], [])


@pytest.mark.parametrize(
    ("text", "gtin"),
    [
        ("7890000000031", "7890000000031"),
        ("07890000000031", "7890000000031"),
        ("17890000000038", "17890000000038"),
        ("036000291452", "0036000291452"),
        ("00000096385074", "96385074"),
        ("7890000000032", ""),
        ("0000000000000", ""),
        ("SEM GTIN", ""),
    ],
)
def test_a_gtin_has_one_spelling(text, gtin):
    assert gtin_or_blank(text) == gtin


@given(
    st.lists(st.tuples(st.integers(0, 10**9), st.integers(0, 10**4)), min_size=1, max_size=20), st.integers(0, 10**10)
)
def test_landed_costs_add_up_to_the_total(lines, total):
    items = [Item(description="A", quantity=1, unit_price=1, total_minor=a, discount_minor=b) for a, b in lines]
    costs = Invoice(source="typed", items=items, totals=Totals(total_minor=total)).landed_costs()
    assert sum(costs) == total
    assert min(costs) >= 0
