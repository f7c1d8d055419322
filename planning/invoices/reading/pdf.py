"""A PDF: a DANFE with text, or a scan of one."""

import re
import threading
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from io import BytesIO
from math import prod

import pdfplumber
import pypdfium2
from pdfplumber.utils.exceptions import MalformedPDFException, PdfminerException

from planning.invoices.reading.danfe.document import read_danfes
from planning.invoices.reading.danfe.sheet import Sheet, read_sheet
from planning.invoices.reading.invoice import Invoice, Scan
from planning.invoices.reading.limits import MIB, MOST_PAGES, MOST_PIXELS, MOST_SCANNED_PAGES, TooLarge, Unreadable

DAMAGED = "O PDF está incompleto ou danificado. Baixe-o de novo."
FEWEST_LETTERS = 200  # a scanner's app signs its pages
LARGEST_DRAWING = 20 * MIB
MOST_MARKS = 600_000  # letters and shapes
RENDERED_PIXELS = 9_000_000  # an A4 page at 300 dpi

_PDFIUM = threading.Lock()  # it is not thread-safe, even across documents


def read_pdf(content: bytes) -> list[Invoice] | list[Scan]:
    _check_streams(content)
    with _opened(content) as document:
        if len(document) > MOST_PAGES:
            raise TooLarge(f"O PDF tem mais de {MOST_PAGES} páginas. Divida-o, ou envie os XMLs.")
        scanned = _is_scan(document)
        if scanned and len(document) > MOST_SCANNED_PAGES:
            raise TooLarge(f"O PDF tem mais de {MOST_SCANNED_PAGES} páginas digitalizadas. Envie uma nota por arquivo.")
    if not scanned and (invoices := read_danfes(_sheets(content), lambda: _barcode_key(content))):
        return invoices
    # With a key in its barcode, a page whose fonts hide their letters is as good as a picture.
    if (key := _barcode_key(content)) or scanned:
        return [Scan(access_key=key)]
    raise Unreadable("Este PDF não é o DANFE de uma NF-e nem de uma NFC-e.")


@contextmanager
def _opened(content: bytes) -> Iterator[pypdfium2.PdfDocument]:
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(content)) as document:
            yield document
    except pypdfium2.PdfiumError as error:
        locked = error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD
        raise Unreadable("O PDF tem senha. Salve uma cópia sem senha e envie-a." if locked else DAMAGED) from None


def _check_streams(content: bytes) -> None:
    """The PDF libraries unpack whatever they are given. Pictures are limited by their pixels instead."""
    room = LARGEST_DRAWING
    for piece in content.split(b"endstream"):
        head, *stream = re.split(rb"stream\r?\n", piece, maxsplit=1)
        if stream and not re.search(rb"/Subtype\s*/Image", head.rpartition(b" obj")[2]):
            with suppress(zlib.error):
                room -= len(zlib.decompressobj().decompress(stream[0], room))
        if room <= 0:
            raise TooLarge(f"Descompactado, o PDF passa de {LARGEST_DRAWING // MIB} MiB. Envie o XML da nota.")


def _is_scan(document: pypdfium2.PdfDocument) -> bool:
    """Also when a scanner laid its own guess of the text over the picture: that is no proof of what is printed."""
    raw, letters, shapes = pypdfium2.raw, 0, 0
    modes: Counter[bool] = Counter()
    for page in document:
        with closing(page), closing(page.get_textpage()) as text:
            letters += text.count_chars()
            shapes += raw.FPDFPage_CountObjects(page)
            if letters + shapes > MOST_MARKS or text.count_chars() > MOST_MARKS // 20:
                raise TooLarge("O PDF tem texto ou desenhos demais para um DANFE. Envie o XML da nota.")
            for drawn in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_TEXT]):
                if drawn.type == raw.FPDF_PAGEOBJ_TEXT:
                    modes[raw.FPDFTextObj_GetTextRenderMode(drawn) == raw.FPDF_TEXTRENDERMODE_INVISIBLE] += 1
                elif prod(drawn.get_px_size()) > MOST_PIXELS:
                    raise TooLarge(f"Uma imagem do PDF passa de {MOST_PIXELS // 10**6} megapixels.")
    return letters < FEWEST_LETTERS or modes[True] > modes[False]


def _sheets(content: bytes) -> list[Sheet]:
    sheets = []
    try:
        with pdfplumber.open(BytesIO(content)) as document:
            for page in document.pages:
                sheets.append(read_sheet(page))
                page.close()
    except (PdfminerException, MalformedPDFException, TypeError):  # the last, for a page with no size
        raise Unreadable(DAMAGED) from None
    return sheets


def page_count(content: bytes) -> int:
    with _opened(content) as document:
        return len(document)


def page_picture(content: bytes, index: int) -> bytes:
    """A JPEG for the screen; empty if there is no such page."""
    with _opened(content) as document:
        if not 0 <= index < len(document):
            return b""
        with closing(document[index]) as page:
            width, height = page.get_size()
            with closing(page.render(scale=min(1600 / width, 8000 / height))) as bitmap:
                bitmap.to_pil().convert("RGB").save(picture := BytesIO(), "JPEG", quality=85)
    return picture.getvalue()


def _barcode_key(content: bytes) -> str:
    """A DANFE has its barcode on the first page, a receipt its QR code on the last."""
    from planning.invoices.reading.pictures import key_in_image

    with _opened(content) as document:
        images = []
        for index in dict.fromkeys([0, len(document) - 1]):
            with closing(document[index]) as page:
                width, height = page.get_size()
                scale = min((RENDERED_PIXELS / (width * height)) ** 0.5, 8000 / max(width, height))
                with closing(page.render(scale=scale, grayscale=True)) as bitmap:
                    images.append(bitmap.to_pil().copy())
    return next(filter(None, map(key_in_image, images)), "")
