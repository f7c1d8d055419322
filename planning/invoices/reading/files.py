"""A file, typed by its content, into the documents that it holds."""

import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import PurePosixPath

from pydantic import ValidationError

from planning.invoices.reading.invoice import Event, Invoice, Scan
from planning.invoices.reading.limits import LARGEST_FILE, LARGEST_UNPACKED, MIB, MOST_ENTRIES, TooLarge, Unreadable

XML, PDF, JPEG, PNG, ZIP = "application/xml", "application/pdf", "image/jpeg", "image/png", "application/zip"
SIGNATURES = {b"\xff\xd8\xff": JPEG, b"\x89PNG\r\n\x1a\n": PNG, b"PK\x03\x04": ZIP, b"PK\x05\x06": ZIP}


@dataclass(frozen=True, slots=True)
class Found:
    """A document with the file that holds it, which is the original to keep."""

    document: Invoice | Event | Scan | Unreadable  # only an entry of a ZIP is ever Unreadable
    media_type: str
    content: bytes = field(repr=False)
    entry: str = ""  # its name inside a ZIP


def read_file(content: bytes) -> list[Found]:
    """At least one document, with events last so that they find their invoices. Raises Unreadable. Calls no service."""
    if len(content) > LARGEST_FILE:
        raise TooLarge(f"O arquivo passa de {LARGEST_FILE // MIB} MiB.")
    media_type = media_type_of(content)
    if media_type == ZIP:
        return sorted(_unpacked(content), key=lambda found: isinstance(found.document, Event))
    return [Found(document, media_type, content) for document in _documents(content, media_type)]


def media_type_of(content: bytes) -> str:
    """Empty if it is none that an invoice comes in."""
    for signature, media_type in SIGNATURES.items():
        if content.startswith(signature):
            return media_type
    if (start := content[:1024].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").lower()).startswith(b"<"):
        return "" if start.startswith((b"<!doctype html", b"<html")) else XML
    return PDF if b"%PDF-" in content[:1024] else ""


def _documents(content: bytes, media_type: str) -> Sequence[Invoice | Event | Scan]:
    try:
        if media_type == XML:
            from planning.invoices.reading.xml import read_xml

            return read_xml(content)
        if media_type == PDF:
            from planning.invoices.reading.pdf import read_pdf

            return read_pdf(content)
        if media_type in (JPEG, PNG):
            from planning.invoices.reading.pictures import key_in_picture

            return [Scan(access_key=key_in_picture(content))]
    except ValidationError as error:
        place = ".".join(str(part + 1 if isinstance(part, int) else part) for part in error.errors()[0]["loc"])
        raise Unreadable(f"A nota tem um campo ausente ou fora do padrão: {place}.") from None
    if not content:
        raise Unreadable("O arquivo está vazio.")
    raise Unreadable("Envie o XML da nota, um ZIP de XMLs, o DANFE em PDF ou uma foto em JPEG ou PNG.")


def _unpacked(content: bytes) -> Iterator[Found]:
    entries = _entries(content)
    stems = {PurePosixPath(name).stem for name, data in entries if media_type_of(data) == XML}
    if not stems:
        raise Unreadable("O ZIP não tem nenhum XML. Envie PDFs e fotos fora dele, um a um.")
    for name, data in entries:
        if (media_type := media_type_of(data)) == PDF and PurePosixPath(name).stem in stems:
            continue  # an XML's own DANFE, which says less
        try:
            if media_type != XML:
                raise Unreadable("Não é um XML. Se for outra nota, envie-a fora do ZIP.")
            yield from [Found(document, XML, data, name) for document in _documents(data, XML)]
        except Unreadable as refusal:
            yield Found(refusal, media_type, data, name)


def _entries(content: bytes) -> list[tuple[str, bytes]]:
    try:
        with zipfile.ZipFile(BytesIO(content)) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir() and not _is_litter(entry.filename)]
            _check_entries(entries)
            return [(_printable(entry.filename), archive.open(entry).read(entry.file_size)) for entry in entries]
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError):
        raise Unreadable("O ZIP está incompleto ou danificado. Baixe-o de novo.") from None


def _check_entries(entries: list[zipfile.ZipInfo]) -> None:
    if len(entries) > MOST_ENTRIES:
        raise TooLarge(f"O ZIP tem mais de {MOST_ENTRIES} arquivos. Divida-o em arquivos menores.")
    if any(entry.file_size > LARGEST_FILE for entry in entries):
        raise TooLarge(f"Um arquivo dentro do ZIP passa de {LARGEST_FILE // MIB} MiB.")
    if sum(entry.file_size for entry in entries) > LARGEST_UNPACKED:
        raise TooLarge(f"Descompactado, o ZIP passa de {LARGEST_UNPACKED // MIB} MiB. Divida-o em arquivos menores.")
    if any(entry.flag_bits & 1 for entry in entries):
        raise Unreadable("O ZIP tem senha. Descompacte-o e envie os arquivos.")
    # Python unpacks the other methods with no bound on memory.
    if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
        raise Unreadable("O ZIP usa um método de compactação incomum. Descompacte-o e envie os arquivos.")


def _is_litter(name: str) -> bool:
    """What macOS and Windows leave in a folder."""
    return name.rpartition("/")[2].lower().startswith(("._", ".ds_store", "thumbs.db", "desktop.ini"))


def _printable(name: str) -> str:
    return "".join(filter(str.isprintable, name))[-200:]
