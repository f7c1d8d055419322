import io
from datetime import date
from decimal import Decimal
from zipfile import ZipFile

import pytest
from lxml import etree
from python_calamine import CalamineWorkbook

from household.operations.refusals import Refusal
from planning.exports import workbooks
from planning.exports.sheets import Month, Table, write_csv
from planning.exports.workbooks import write_xlsx

HOSTILE = ["=1+1", "+55 11", "-2+3", "@SUM(A1)", "\t=1", " =1", "0123", "3/10", "1e5"]
LONG = Decimal("-1234567890123456789012345678.90")
ROW = ["Pão; “bom”", date(2026, 5, 3), Month(2026, 5, 1), Decimal("-1234.50"), 7, None, LONG]


def written(write, *rows):
    write(Table("Teste", [f"c{n}" for n in range(len(rows[0]))], rows), file := io.BytesIO())
    return file.getvalue()


def cells(content):
    return (
        CalamineWorkbook.from_filelike(io.BytesIO(content))
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()[1:]
    )


def test_csv_is_spelled_as_brazilian_excel_reads_it():
    assert written(write_csv, ROW).decode() == (
        "\ufeffc0;c1;c2;c3;c4;c5;c6\r\n"
        '"Pão; “bom”";03/05/2026;05/2026;-1234,50;7;;\'-1234567890123456789012345678,90\r\n'
    )


@pytest.mark.parametrize("text", [*HOSTILE, "\r=1"])
def test_csv_text_is_never_a_formula_or_a_number(text):
    assert f"'{text}" in written(write_csv, [text]).decode()


@pytest.mark.parametrize("text", ["99 Táxi", "123.456.789-09", "a=b"])
def test_ordinary_text_is_left_alone(text):
    assert written(write_csv, [text]).decode().splitlines()[1] == text


def test_xlsx_has_real_dates_and_numbers_and_text_for_what_they_cannot_hold():
    assert cells(written(write_xlsx, ROW)) == [
        ["Pão; “bom”", date(2026, 5, 3), date(2026, 5, 1), -1234.5, 7, "", "-1234567890123456789012345678,90"]
    ]


def test_xlsx_stores_the_very_digits():
    sheet = ZipFile(io.BytesIO(written(write_xlsx, [Decimal("9999999999999.99"), Decimal("0.07")])))
    xml = sheet.read("xl/worksheets/sheet1.xml").decode()
    assert "<v>9999999999999.99</v>" in xml
    assert "<v>0.07</v>" in xml


def test_each_xlsx_cell_has_the_format_of_its_value():
    book = ZipFile(io.BytesIO(written(write_xlsx, ROW[1:4], [Decimal("1.234"), Decimal(5), ROW[1]])))
    sheet, styles = (etree.fromstring(book.read(f"xl/{name}.xml")) for name in ("worksheets/sheet1", "styles"))
    patterns = {"3": "#,##0", "4": "#,##0.00"}  # built in
    patterns |= {one.get("numFmtId"): one.get("formatCode") for one in styles.iterfind(".//{*}numFmt")}
    looks = [patterns.get(one.get("numFmtId")) for one in styles.find("{*}cellXfs")]
    assert [looks[int(cell.get("s"))] for cell in sheet.iterfind(".//{*}c")][3:] == [
        *("dd/mm/yyyy", "mm/yyyy", "#,##0.00"),
        *("#,##0.000", "#,##0", "dd/mm/yyyy"),
    ]
    assert sheet.find("{*}autoFilter").get("ref") == "A1:C3"


def test_an_empty_xlsx_has_its_headings():
    write_xlsx(Table("Teste", ["a", "b"], []), file := io.BytesIO())
    assert cells(file.getvalue()) == []


def test_xlsx_text_stays_as_it_is():
    texts = [*HOSTILE, "{=1+1}", "http://example.com", "<r><t>a</t></r>", "<r>&</r>", "a\x01b", "a\r\nb", "_x0041_"]
    assert cells(written(write_xlsx, texts)) == [texts]


def test_more_rows_than_a_sheet_holds_are_refused(monkeypatch):
    monkeypatch.setattr(workbooks, "MOST_ROWS", 1)
    with pytest.raises(Refusal, match="TOO_MANY_ROWS"):
        written(write_xlsx, [1], [2])
