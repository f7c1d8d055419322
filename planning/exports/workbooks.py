"""A table as an XLSX file. XlsxWriter makes the workbook, but is slow with rows, so those are written here."""

import io
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable
from datetime import date
from decimal import Decimal
from functools import lru_cache
from html import escape
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from household.operations.refusals import Refusal
from planning.exports.sheets import Cell, Month, Table, fits, typed_day, typed_number

MOST_ROWS = 1_048_575  # and the headings fill a sheet
LONGEST_TEXT = 32_767
_EPOCH, _FIRST_DAY = date(1899, 12, 30).toordinal(), date(1900, 3, 1)
_SHEET = "xl/worksheets/sheet1.xml"
# What XML cannot hold is written as _xHHHH_, and so is the start of a text that only looks like that.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9a-fA-F]{4}_)")


def write_xlsx(table: Table, file: IO[bytes]) -> None:
    with tempfile.TemporaryFile() as spool, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as book:
        body = _Body(table, spool)
        with ZipFile(_workbook_around(table, body)) as shell:
            for name in shell.namelist():
                if name != _SHEET:
                    book.writestr(name, shell.read(name))
            sheet = shell.read(_SHEET)
        with book.open(_SHEET, "w") as member:
            member.write(sheet[: sheet.index(b"</row>") + len(b"</row>")])
            spool.seek(0)
            shutil.copyfileobj(spool, member)
            member.write(sheet[sheet.index(b"</sheetData>") :])


class _Body:
    """Writes the rows' XML, and notes what the workbook has to know of them."""

    def __init__(self, table: Table, file: IO[bytes]) -> None:
        from xlsxwriter.utility import xl_col_to_name

        self.count, self.widths = 0, [len(heading) + 2 for heading in table.headings]
        self.patterns: dict[str, int] = {}  # each number format's style
        letters = [xl_col_to_name(column) for column in range(len(table.headings))]
        spell: dict[type, Callable[..., str]] = {
            str: _text,
            int: "><v>{}</v></c>".format,
            Decimal: self._decimal,
            date: lru_cache(maxsize=64)(lambda day: self._day(day, "dd/mm/yyyy")),
            Month: lambda month: self._day(month, "mm/yyyy"),
        }
        for self.count, cells in enumerate(table.rows, 1):
            if self.count > MOST_ROWS:
                raise Refusal("TOO_MANY_ROWS", "São mais linhas do que cabem numa planilha. Exporte por período.")
            if self.count <= 200:
                self._widen(cells)
            row = str(self.count + 1)
            written = [
                f'<c r="{letter}{row}"{spell[type(cell)](cell)}'
                for letter, cell in zip(letters, cells, strict=True)
                if cell is not None and cell != ""
            ]
            file.write(f'<row r="{row}">{"".join(written)}</row>'.encode())

    def _widen(self, cells: Iterable[Cell]) -> None:
        self.widths = [max(width, len(str(cell or ""))) for width, cell in zip(self.widths, cells, strict=True)]

    def _decimal(self, number: Decimal) -> str:
        if not fits(number):
            return _text(typed_number(number))
        digits = f"{number:f}"
        return self._number(digits, f"#,##0.{'0' * len(digits.partition('.')[2])}".rstrip("."))

    def _day(self, day: date, pattern: str) -> str:
        return _text(typed_day(day)) if day < _FIRST_DAY else self._number(str(day.toordinal() - _EPOCH), pattern)

    def _number(self, digits: str, pattern: str) -> str:
        style = self.patterns.setdefault(pattern, len(self.patterns) + 2)  # after the default's and the headings'
        return f' s="{style}"><v>{digits}</v></c>'


@lru_cache(maxsize=1024)
def _text(text: str) -> str:
    plain = _UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", escape(text[:LONGEST_TEXT], quote=False))
    return f' t="inlineStr"><is><t xml:space="preserve">{plain}</t></is></c>'


def _workbook_around(table: Table, body: _Body) -> IO[bytes]:
    from xlsxwriter import Workbook

    with Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet(table.title[:31])
        sheet.write_row(0, 0, table.headings, book.add_format({"bold": True, "bottom": 1}))
        # Styles are numbered as they are first used, and the sheet ends at its last cell. These give way to the rows.
        for column, pattern in enumerate(body.patterns):
            sheet.write_blank(body.count, column, None, book.add_format({"num_format": pattern}))
        if body.count:
            sheet.write_number(body.count, max(len(body.patterns), len(body.widths) - 1), 0)
        for column, width in enumerate(body.widths):
            sheet.set_column(column, column, min(max(width, 10) + 3, 50))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, body.count, len(body.widths) - 1)
    return file
