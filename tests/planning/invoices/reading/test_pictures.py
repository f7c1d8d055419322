from io import BytesIO

import pytest
from PIL import Image

from planning.invoices.reading.invoice import Scan
from tests.planning.invoices.fixtures import OTHER_SUPPLIER, access_key
from tests.planning.invoices.reading.printing import KEY, photo
from tests.planning.invoices.reading.reading import read, refusal


@pytest.mark.parametrize("options", [{}, {"format": "PNG"}, {"tilt": 10}, {"tilt": 180}, {"quality": 30}])
@pytest.mark.parametrize("key", [KEY, access_key(issuer=OTHER_SUPPLIER)])
def test_the_key_in_a_barcode(key, options):
    assert read(photo(key, **options)) == Scan(access_key=key)


@pytest.mark.parametrize("query", [f"chNFe={KEY}&nVersao=100", f"p={KEY}|2|1|1|ABC", f"p={KEY}%7C3%7C1"])
def test_the_key_in_a_qr_code(query):
    assert read(photo(f"https://sefaz.example/nfce?{query}", "QRCode", tilt=25)) == Scan(access_key=KEY)


def test_another_barcode_is_no_key():
    assert read(photo("1" * 44)) == Scan()


def test_damaged_and_huge_pictures():
    assert "danificada" in refusal(photo()[:2000])
    Image.new("1", (9000, 9000)).save(huge := BytesIO(), "PNG")
    assert "64 megapixels" in refusal(huge.getvalue())
