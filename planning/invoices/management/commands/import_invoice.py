from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError
from pydantic_core import to_json

from finance.money import format_money
from household.commands import OperatorCommand
from planning.invoices.reading.checks import check
from planning.invoices.reading.files import read_file
from planning.invoices.reading.invoice import Event, Invoice, Scan
from planning.invoices.reading.limits import LARGEST_FILE, Unreadable

EVENT_NAMES = {"cancellation": "cancelamento", "correction": "carta de correção", "other": "evento"}
ONLY_A_PICTURE = "É uma imagem, sem texto: os itens precisam ser lidos pelo Gemini ou digitados."

Document = Invoice | Event | Scan | Unreadable


class Command(OperatorCommand):
    help = "Reads invoices: NF-e and NFC-e XML, a ZIP of them, a DANFE in PDF, or a photo."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", metavar="FILE")
        parser.add_argument("--dry-run", action="store_true", required=True, help="save nothing")
        parser.add_argument("--json", action="store_true", help="a line of JSON for each document")

    def handle(self, *args: Any, files: list[str], json: bool, **options: Any) -> None:
        failures = 0
        for file in files:
            name = file.encode(errors="replace").decode()
            for entry, document in _documents(file):
                failures += isinstance(document, Unreadable | Scan)
                if json:
                    place = {"file": name} | ({"entry": entry} if entry else {})
                    self.stdout.write(to_json(place | _as_json(document), ensure_ascii=True).decode())
                else:
                    self.stdout.write(f"{name}{f' ({entry})' if entry else ''}: {_as_text(document)}")
        if failures:
            raise CommandError(f"Documentos que não puderam ser lidos: {failures}.")


def _documents(path: str) -> list[tuple[str, Document]]:
    try:
        with Path(path).open("rb") as opened:
            return [(found.entry, found.document) for found in read_file(opened.read(LARGEST_FILE + 1))]
    except OSError as error:
        return [("", Unreadable(f"Não foi possível abrir o arquivo: {error.strerror}."))]
    except Unreadable as refusal:
        return [("", refusal)]


def _as_json(document: Document) -> dict[str, Any]:
    if isinstance(document, Unreadable):
        return {"error": document.message, "code": document.code}
    fields = document.model_dump(mode="json")
    if isinstance(document, Scan):
        return fields | {"error": ONLY_A_PICTURE, "code": "ONLY_A_PICTURE"}
    if isinstance(document, Event):
        return fields | {"bookable": False, "problems": []}
    verdict = check(document)
    total = fields["totals"]["total_minor"]
    return fields | {"total_minor": total, "bookable": verdict.bookable, "problems": verdict.problems}


def _as_text(document: Document) -> str:
    if isinstance(document, Unreadable):
        return document.message
    if isinstance(document, Scan):
        return ONLY_A_PICTURE + (f" Chave: {document.access_key}." if document.access_key else "")
    if isinstance(document, Event):
        return f"{EVENT_NAMES[document.kind]} da nota {document.access_key}."
    verdict = check(document)
    summary = (
        f"nota {document.number or 'sem número'} de {document.issuer.name or 'emitente sem nome'}, "
        f"{len(document.items)} {'item' if len(document.items) == 1 else 'itens'}, "
        f"{format_money(document.totals.total_minor)}; {'pode' if verdict.bookable else 'não pode'} entrar no estoque."
    )
    return "\n  ".join([summary, *(problem.message for problem in verdict.problems)])
