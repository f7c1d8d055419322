"""The pages of a PDF into invoices. A reading stands only if the printed arithmetic bears it out."""

import re
from collections.abc import Callable
from typing import Any

from planning.invoices.reading.checks import line_adds_up
from planning.invoices.reading.danfe.form import Form
from planning.invoices.reading.danfe.printed import key_in
from planning.invoices.reading.danfe.receipt import read_receipt
from planning.invoices.reading.danfe.sheet import Sheet
from planning.invoices.reading.danfe.table import Table, find_table
from planning.invoices.reading.invoice import Invoice, Item
from planning.invoices.reading.keys import invoice_of_key
from planning.invoices.reading.limits import Unreadable
from planning.matching.words import fold

RECEIPT = re.compile(r"nfc-?e|nota fiscal (eletronica )?(de|do|para) consumidor")
RETURN_CFOP = re.compile(r"[1-7](20[1289]|210|41[0-3]|503|55[356]|66[012])")


def read_danfes(sheets: list[Sheet], barcode_key: Callable[[], str]) -> list[Invoice]:
    sheets = list({sheet.text: sheet for sheet in sheets}.values())  # a second copy is no second purchase
    text = "\n".join(sheet.text for sheet in sheets)
    tables = [table for sheet in sheets if (table := find_table(sheet))]
    if RECEIPT.search(fold(text)) and not re.search(r"natureza d[ae] op", fold(text)):
        fields = read_receipt([line for sheet in sheets for line in sheet.lines])
        if fields:
            return [_invoice(key_in(text) or barcode_key(), fields, text, sheets)]
    elif tables:
        notes = _by_invoice(tables)
        return [_from_tables(form, pages, barcode_key if len(notes) == 1 else str) for form, pages in notes]
    if re.search(r"danfe|documento auxiliar da nota", fold(text)):
        raise Unreadable("Não foi possível achar a lista de itens deste DANFE. Envie o XML da nota, ou uma foto dela.")
    raise Unreadable("Este PDF não é o DANFE de uma NF-e nem de uma NFC-e.")


def _by_invoice(tables: list[Table]) -> list[tuple[Form, list[Table]]]:
    notes: dict[str, tuple[Form, list[Table]]] = {}
    key = ""
    for table in tables:
        form = Form(table)
        key = form.key or key
        notes.setdefault(key, (form, []))[1].append(table)
    return list(notes.values())


def _from_tables(form: Form, tables: list[Table], barcode_key: Callable[[], str]) -> Invoice:
    items = [item for table in tables for item in table.items()]
    fields = form.fields()
    fields["items"] = items
    if "devol" in fold(fields["nature"]) or (items and all(RETURN_CFOP.fullmatch(item.cfop) for item in items)):
        fields["purpose"] = "return"
    if items and items[0].cfop.startswith(("1", "2", "3")):
        fields["direction"] = "in"
    return _invoice(form.key or barcode_key(), fields, form.text, [table.sheet for table in tables])


def _invoice(key: str, fields: dict[str, Any], heading: str, sheets: list[Sheet]) -> Invoice:
    _prove(fields["items"])
    known = invoice_of_key(key, "pdf")
    fields["issuer"]["document"] = fields["issuer"]["document"] or known.issuer.document
    stamps = fold(" ".join(sheet.stamps for sheet in sheets))
    # A notice may be anywhere, but so may a remark that mentions another invoice.
    notices = [run.folded for sheet in sheets for run in sheet.runs]
    said = f"{stamps} {fold(heading)}"
    if re.search("sem valor fiscal|ambiente de homologacao", " ".join([said, *notices])):
        fields["environment"] = "homologation"
    for status, word in (("cancelled", "cancelad[ao]"), ("denied", "denegad[ao]")):
        notice = rf"\W*((nfc?-?e|nota( fiscal)?|documento|uso) )?{word}\W*"
        if re.search(word, stamps.replace(" ", "")) or any(re.fullmatch(notice, text) for text in notices):
            fields["status"] = status
    if re.search("protocolo de (homologacao d[eo] )?cancelamento|cancelamento (de nf-?e )?homologado", said):
        fields["status"] = "cancelled"
    return Invoice.model_validate(dict(known) | fields)


def _prove(items: list[Item]) -> None:
    """One odd line is the invoice's own fault, for a person to review. Many mean that the columns were misread."""
    proven = sum(line_adds_up(item, printed=True) for item in items)
    if 2 * proven <= len(items):
        raise Unreadable(
            "Não foi possível ler os itens deste DANFE com segurança. Envie o XML da nota, ou uma foto dela."
        )
