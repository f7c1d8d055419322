"""Fictional invoices as XML: `nfe([item("ARROZ 5KG", "2", "24.90")], number=7)`."""

import zipfile
from decimal import Decimal
from io import BytesIO
from xml.sax.saxutils import escape

from household.documents import check_digit

SUPPLIER = "11222333000181"
OTHER_SUPPLIER = "12ABC34501DE35"
BUYER = "11444777000161"
NAMESPACE = "http://www.portalfiscal.inf.br/nfe"
ITEM_CHARGES = ("vFrete", "vSeg", "vDesc", "vOutro")


def access_key(number=1, issuer=SUPPLIER, model="55", series=1):
    body = f"352612{issuer:0>14}{model}{series:03}{number:09}112345678"
    return body + check_digit(body, 9)


def gtin(serial):
    body = f"789{serial:09}"
    return body + str(-sum(int(digit) * (1, 3)[place % 2] for place, digit in enumerate(body)) % 10)


def item(description="ARROZ TIPO 1 5KG", quantity="2", price="24.90", *, code=None, gtin="SEM GTIN", unit="UN", **tags):
    """Any other field goes by its tag: vDesc="1.00", vIPI, vICMSST, NCM, CFOP, indTot, qTrib, vProd..."""
    return {
        "cProd": code or description[:60],
        "cEAN": gtin,
        "xProd": description,
        "NCM": "10063021",
        "CFOP": "5102",
        "uCom": unit,
        "qCom": quantity,
        "vUnCom": price,
        "vProd": f"{Decimal(quantity) * Decimal(price):.2f}",
        "cEANTrib": gtin,
        "uTrib": unit,
        "qTrib": quantity,
        "indTot": "1",
    } | tags


def tags(**fields):
    return "".join(f"<{tag}>{escape(str(text))}</{tag}>" for tag, text in fields.items() if text is not None)


def totals_of(items):
    def summed(tag):
        return sum(Decimal(line.get(tag, 0)) for line in items if tag != "vProd" or line["indTot"] == "1")

    totals = {tag: summed(tag) for tag in ("vProd", *ITEM_CHARGES, "vIPI")} | {"vST": summed("vICMSST")}
    totals["vNF"] = sum(totals.values()) - 2 * totals["vDesc"]
    return {tag: f"{amount:.2f}" for tag, amount in (totals | {"vICMSDeson": summed("vICMSDeson")}).items()}


def nfe(
    items=None,
    *,
    number=1,
    issuer=SUPPLIER,
    name="Atacado Boa Safra Ltda",
    recipient=BUYER,
    model="55",
    day="2026-12-10",
    status="100",
    key=None,
    totals=None,
    payments=None,
    instalments=(),
    **ide,
):
    """`totals` overrides tags; `payments` are (tPag, amount), `instalments` (day, amount); `ide` is by tag."""
    items = [item()] if items is None else items
    key = key or access_key(number, issuer, model)
    totals = totals_of(items) | (totals or {})
    ide = {"natOp": "Venda", "mod": model, "serie": 1, "nNF": number, "dhEmi": f"{day}T22:30:00-03:00"} | ide
    payments = [("17", totals["vNF"])] if payments is None else payments
    paid = "".join(f"<detPag>{tags(tPag=method, vPag=amount)}</detPag>" for method, amount in payments)
    terms = "".join(
        f"<dup>{tags(nDup=f'{n:03}', dVenc=due, vDup=amount)}</dup>" for n, (due, amount) in enumerate(instalments, 1)
    )
    protocol = f"<protNFe><infProt>{tags(chNFe=key, cStat=status)}</infProt></protNFe>" if status else ""
    return (
        f'<?xml version="1.0" encoding="UTF-8"?><nfeProc xmlns="{NAMESPACE}" versao="4.00">'
        f'<NFe><infNFe Id="NFe{key}" versao="4.00"><ide>{tags(**{"tpNF": 1, "tpAmb": 1, "finNFe": 1} | ide)}</ide>'
        f"{_party('emit', issuer, name)}{_party('dest', recipient, 'Padaria Pão da Vila Ltda')}"
        f"{''.join(_line(n, line) for n, line in enumerate(items, 1))}"
        f"<total>{tags(vNFTot=totals.pop('vNFTot', None))}<ICMSTot>{tags(**totals)}</ICMSTot></total>"
        f"<cobr>{terms}</cobr><pag>{paid}</pag></infNFe></NFe>{protocol}</nfeProc>"
    ).encode()


def event(key=None, kind="110111", status="135", environment="1"):
    """By default, the cancellation of `nfe()`."""
    about = tags(tpAmb=environment, chNFe=key or access_key(), tpEvento=kind)
    answer = f"<retEvento><infEvento>{about}{tags(cStat=status)}</infEvento></retEvento>" if status else ""
    return (
        f'<procEventoNFe xmlns="{NAMESPACE}" versao="1.00"><evento><infEvento>{about}'
        f"{tags(dhEvento='2026-12-11T09:00:00-03:00')}<detEvento>{tags(xJust='Pedido desfeito pelo cliente')}"
        f"</detEvento></infEvento></evento>{answer}</procEventoNFe>"
    ).encode()


def zipped(files):
    with zipfile.ZipFile(packed := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def _party(tag, document, name):
    return f"<{tag}>{tags(**{'CPF' if len(document) == 11 else 'CNPJ': document}, xNome=name)}</{tag}>" * bool(document)


def _line(number, line):
    product = dict(line)
    icms = tags(**{tag: product.pop(tag, None) for tag in ("vICMSST", "vICMSDeson", "indDeduzDeson")})
    taxes = f"<ICMS><ICMS10>{icms}</ICMS10></ICMS><IPI><IPITrib>{tags(vIPI=product.pop('vIPI', None))}</IPITrib></IPI>"
    taxes += product.pop("taxes", "")
    return f'<det nItem="{number}"><prod>{tags(**product)}</prod><imposto>{taxes}</imposto></det>'
