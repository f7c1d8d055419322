"""Fictional DANFEs, receipts and photos, drawn in the ways that programs differ."""

from decimal import Decimal
from io import BytesIO

import zxingcpp
from fpdf import FPDF
from PIL import Image

from tests.planning.invoices.fixtures import access_key, item, totals_of

KEY = access_key(7)
ITEMS = [
    item("ARROZ TIPO 1 5KG", "2", "24.90", code="A1"),
    item("CAFÉ TORRADO E MOÍDO EXTRAFORTE EMBALADO A VÁCUO PACOTE 500G COM VÁLVULA", "1200", "18.755", code="77"),
    item("SAL", "0.355", "3.10", code="7890000000031", unit="KG", vDesc="0.10"),
]
COLUMNS = [
    ("CÓDIGO", "cProd", 55),
    ("DESCRIÇÃO DO PRODUTO / SERVIÇO", "xProd", 135),
    ("NCM/SH", "NCM", 42),
    ("CFOP", "CFOP", 30),
    ("UN", "uCom", 25),
    ("QUANT.", "qCom", 50),
    ("VALOR\nUNIT.", "vUnCom", 50),
    ("VALOR\nTOTAL", "vProd", 55),
    ("VALOR\nDESC.", "vDesc", 40),
    ("VALOR\nICMS", "vICMS", 40),
]


def brazilian(number, places=2):
    return f"{Decimal(number):,.{places}f}".translate(str.maketrans(",.", ".,"))


def grouped(key):
    return " ".join(key[start : start + 4] for start in range(0, 44, 4))


def danfe(items=ITEMS, *, key=KEY, totals=None, nature="VENDA", stamp="", pages=None, pdf=None, **style):
    """Styles: ruled, centred, turned, bold_twice, by_column, columns, number."""
    pdf = pdf or FPDF(unit="pt", format=(850, 850))
    totals = totals_of(items) | (totals or {})
    sheets = [items[start : start + 25] for start in range(0, len(items), 25)]
    for number, rows in list(enumerate(sheets, 1))[:pages]:
        pdf.add_page()
        with pdf.rotation(style.get("turned", 0), 425, 425):
            _heading(pdf, key, nature, f"FOLHA {number}/{len(sheets)}", totals if number == 1 else None, style)
            _table(pdf, rows, style)
            _write(pdf, 20, 780, "DADOS ADICIONAIS", style)
            _write(pdf, 20, 790, f"Substitui a nota cancelada {grouped(access_key(6))}", style)
        if stamp:
            with pdf.rotation(40, 200, 500):
                _write(pdf, 100, 500, stamp, {}, size=50)
    return pdf


def receipt(lines, pdf=None):
    """Each line is a text, or texts by their distance from the left edge."""
    pdf = pdf or FPDF(unit="pt", format=(330, 600))
    pdf.add_page()
    for row, line in enumerate(lines):
        for x, text in (line if isinstance(line, dict) else {10: line}).items():
            _write(pdf, x, 20 + 10 * row, text, {})
    return pdf


def photo(code=KEY, kind="Code128", *, tilt=0, format="JPEG", **options):
    symbol = zxingcpp.create_barcode(code, zxingcpp.barcode_format_from_str(kind)).to_image(scale=3)
    bars = Image.fromarray(symbol)
    page = Image.new("L", (bars.width + 300, 700), 235)
    page.paste(bars.resize((bars.width, 70)) if kind == "Code128" else bars, (150, 300))
    page.rotate(tilt, Image.Resampling.BICUBIC, fillcolor=235).save(saved := BytesIO(), format, **options)
    return saved.getvalue()


def _write(pdf, x, y, text, style, size=6):
    pdf.set_font("helvetica", size=size)
    for shift in (0, 0.2) if style.get("bold_twice") else (0,):
        pdf.text(x + shift, y, text)


def _heading(pdf, key, nature, sheet, totals, style):
    _write(pdf, 20, 40, "Atacado Boa Safra Ltda", style, size=11)
    _write(pdf, 250, 40, "DANFE", style, size=11)
    _write(pdf, 250, 55, sheet, style)
    rows = [
        {"NATUREZA DA OPERAÇÃO": nature, "CHAVE DE ACESSO": grouped(key)},
        {"PROTOCOLO DE AUTORIZAÇÃO DE USO": "135260000000001 10/12/2026", "CNPJ": "11.222.333/0001-81"},
    ]
    if totals:
        money = {tag: style.get("number", brazilian)(amount) for tag, amount in totals.items()}
        rows += [
            {"NOME / RAZÃO SOCIAL": "Padaria", "CNPJ / CPF": "11.444.777/0001-61", "DATA DA EMISSÃO": "10/12/2026"},
            {"MUNICÍPIO": "Santos", "UF": "SP"},
            {"VENCIMENTO": "10/01/2027", "VALOR": money["vNF"], "VALOR DO DESCONTO": "0,00"},
            {
                "BASE DE CÁLCULO DO ICMS ST": "99,00",
                "VALOR DO ICMS ST": money["vST"],
                "V. TOTAL PRODUTOS": money["vProd"],
            },
            {"VALOR DO FRETE": money["vFrete"], "DESCONTO": money["vDesc"], "VALOR TOTAL DA NOTA": money["vNF"]},
        ]
    for row, boxes in enumerate(rows):
        width, y = 522 / len(boxes), 70 + 22 * row
        for place, (label, value) in enumerate(boxes.items()):
            if style.get("ruled", True):
                pdf.rect(20 + place * width, y, width, 22)
            _write(pdf, 22 + place * width, y + 7, label, style, size=5)
            pdf.set_font_size(8)
            _write(pdf, 18 + (place + 1) * width - pdf.get_string_width(value), y + 18, value, style, size=8)


def _table(pdf, rows, style):
    columns, number = style.get("columns", COLUMNS), style.get("number", brazilian)
    _write(pdf, 20, 238, "DADOS DOS PRODUTOS / SERVIÇOS", style)
    places = {"qCom": 3, "vUnCom": 4, "vProd": 2, "vDesc": 2, "vICMS": 2}
    table = [[label.split("\n") for label, _, _ in columns]] + [
        [
            [number(row.get(tag, 0), places[tag])]
            if tag in places
            else pdf.multi_cell(width, 7, row[tag], dry_run=True, output="LINES")
            for _, tag, width in columns
        ]
        for row in rows
    ]
    texts, y = [], 241
    for index, cells in enumerate(table):
        tallest, x = max(map(len, cells)), 20
        for place, (lines, (_, tag, width)) in enumerate(zip(cells, columns, strict=True)):
            if style.get("ruled", True):
                pdf.rect(x, y, width, 7 * tallest + 3)
            top = y + 7 + 3.5 * (tallest - len(lines)) * (style.get("centred", False) or index == 0)
            for count, line in enumerate(lines):
                room = width - pdf.get_string_width(line)
                texts.append(
                    (place, x + (room / 2 if index == 0 else room - 2 if tag in places else 2), top + 7 * count, line)
                )
            x += width
        y += 7 * tallest + 3
    for _, x, y, line in sorted(texts) if style.get("by_column") else texts:
        _write(pdf, x, y, line, style)
