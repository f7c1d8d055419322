"""A table as a file that a Brazilian spreadsheet opens. A cell's Python type says how it is written."""

import csv
import io
import re
import tempfile
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from decimal import Decimal
from functools import cache, lru_cache
from typing import IO, Any, NamedTuple

from household.operations.refusals import Refusal

MOST_ROWS = 1_048_575  # and the headings fill a sheet
EXACT_DIGITS = 15  # a spreadsheet rounds a longer number
_EPOCH, _FIRST_DAY = date(1899, 12, 30).toordinal(), date(1900, 3, 1)
# A formula, or what would be taken for a number or a date.
_NOT_READ_AS_TEXT = re.compile(r"[\t\r]|\s*[-=+@＝＋－＠]|\d+(?:[-.,/:eE]\d+){0,2}%?\Z").match


class Month(date):
    """Shown without its day."""


Cell = str | int | Decimal | date | None
Rows = Iterable[Sequence[Cell]]


class Table(NamedTuple):
    title: str
    headings: Sequence[str]
    rows: Rows


def write_csv(table: Table, file: IO[bytes]) -> None:
    spell: dict[type, Callable[[Any], str]] = {
        str: _csv_text,
        int: str,
        Decimal: lambda number: _typed(number) if _fits(number) else f"'{_typed(number)}",
        date: lru_cache(maxsize=64)(_day),
        Month: lambda month: f"{month:%m/%Y}",
        type(None): lambda _: "",
    }
    text = io.TextIOWrapper(file, encoding="utf-8", newline="")
    text.write("\N{BYTE ORDER MARK}")
    writer = csv.writer(text, delimiter=";")
    writer.writerow(table.headings)
    writer.writerows([spell[type(cell)](cell) for cell in row] for row in table.rows)
    text.detach()


def write_xlsx(table: Table, file: IO[bytes]) -> None:
    from xlsxwriter import Workbook

    with (
        tempfile.TemporaryDirectory() as folder,
        Workbook(file, {"constant_memory": True, "tmpdir": folder}) as book,
    ):
        sheet = book.add_worksheet(table.title[:31])
        look = cache(lambda pattern: book.add_format({"num_format": pattern}))
        with_decimals = cache(lambda places: look(f"#,##0.{'0' * places}".rstrip(".")))

        def write_decimal(row: int, column: int, number: Decimal) -> None:
            if _fits(number):
                sheet.write_number(row, column, number, with_decimals(-int(number.as_tuple().exponent)))
            else:
                sheet.write_string(row, column, _typed(number))

        def write_day(row: int, column: int, day: date) -> None:
            if day < _FIRST_DAY:
                sheet.write_string(row, column, _day(day))
            else:
                pattern = "mm/yyyy" if type(day) is Month else "dd/mm/yyyy"
                sheet.write_number(row, column, day.toordinal() - _EPOCH, look(pattern))

        write = {
            str: sheet.write_string,
            int: sheet.write_number,
            Decimal: write_decimal,
            date: write_day,
            Month: write_day,
        }
        sheet.write_row(0, 0, table.headings, book.add_format({"bold": True, "bottom": 1}))
        widths, count = [len(heading) + 2 for heading in table.headings], 0
        for count, cells in enumerate(table.rows, 1):
            if count > MOST_ROWS:
                raise Refusal("TOO_MANY_ROWS", "São mais linhas do que cabem numa planilha. Exporte por período.")
            if count <= 200:
                widths = [max(width, len(str(cell or ""))) for width, cell in zip(widths, cells, strict=True)]
            for column, cell in enumerate(cells):
                if cell is not None and cell != "":
                    write[type(cell)](count, column, cell)
        for column, width in enumerate(widths):
            sheet.set_column(column, column, min(max(width, 10) + 3, 50))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, count, len(widths) - 1)


@lru_cache(maxsize=1024)
def _csv_text(text: str) -> str:
    return f"'{text}" if _NOT_READ_AS_TEXT(text) else text


def _fits(number: Decimal) -> bool:
    return len(number.as_tuple().digits) <= EXACT_DIGITS


def _typed(number: Decimal) -> str:
    return f"{number:f}".replace(".", ",")


def _day(day: date) -> str:
    return f"{day:%d/%m}/{day.year:04d}"
